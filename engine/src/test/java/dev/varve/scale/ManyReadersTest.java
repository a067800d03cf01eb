package dev.varve.scale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.errors.Calls;
import dev.varve.internal.state.ReaderSlots;
import dev.varve.internal.state.Views;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Any number of reads can be in progress, and a further one costs the same. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ManyReadersTest {
  @TempDir Path folder;

  @Test
  void aGetCostsTheSameBesideTenTimesAsManyReads() throws Exception {
    List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, Calls.jvmOption(folder));

    List<Long> calls =
        ChildJvm.run(ChildJvm.command(jvm, Counter.class, folder.resolve("store"), 3000, 30_000))
            .lines()
            .map(Long::valueOf)
            .toList();

    assertThat(calls.getLast()).isPositive().isLessThan(calls.getFirst() * 5 / 4);
  }

  @Test
  void aReadBeyondTheFixedSlotsKeepsItsViewUntilItEnds() {
    try (Store store = Store.open(folder)) {
      Views views = Seams.engine(store).views;
      store.keyspace("rows").put(Rows.key(1), new byte[1]);
      List<ReaderSlots.Slot> slots = enter(views, 1000);
      slots.subList(0, 999).forEach(views::exit);
      store.flush();
      System.gc();

      assertThat(views.reclaim()).isFalse();
      assertThat(views.hasRetired()).isTrue();

      views.exit(slots.getLast());
      while (views.hasRetired()) {
        views.reclaim();
      }
    }
  }

  @Test
  void theSlotsOfABurstAreGarbageAfterwards() {
    try (Store store = Store.open(folder)) {
      Views views = Seams.engine(store).views;
      WeakReference<ReaderSlots.Slot> last = burst(views);
      for (int attempt = 0; attempt < 10 && !last.refersTo(null); attempt++) {
        System.gc();
      }
      assertThat(last.get()).isNull();
    }
  }

  private static WeakReference<ReaderSlots.Slot> burst(Views views) {
    List<ReaderSlots.Slot> slots = enter(views, 10_000);
    assertThat(slots.stream().distinct().count()).isEqualTo(slots.size());
    slots.forEach(views::exit);
    return new WeakReference<>(slots.getLast());
  }

  private static List<ReaderSlots.Slot> enter(Views views, int reads) {
    return Stream.generate(views::enter).limit(reads).toList();
  }

  /** Prints the calls that gets make beside each of some numbers of reads. */
  static final class Counter {
    public static void main(String[] arguments) {
      try (Store store = Store.open(Path.of(arguments[0]))) {
        Keyspace rows = store.keyspace("rows");
        Views views = Seams.engine(store).views;
        Runnable gets = () -> Stream.generate(() -> Rows.key(1)).limit(200_000).forEach(rows::get);
        for (String reads : List.of(arguments).subList(1, arguments.length)) {
          List<ReaderSlots.Slot> slots = enter(views, Integer.parseInt(reads));
          gets.run(); // The first get in a slot builds its lookup.
          System.out.println(Calls.during(gets));
          slots.forEach(views::exit);
        }
      }
    }
  }
}
