package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.testing.Seeds;
import dev.varve.testing.TinyStores;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Crashes before every operation that changes the disk, and again within the recovery. */
@ExtendWith(QuietWarnings.class)
@TinyStores
class CrashSweepTest {
  /** One recovery of so many is crashed in turn. The seed says which, so the long form gets all. */
  private static final int RECOVERIES_PER_NESTED_SWEEP = 24;

  private final Set<Event> reached = EnumSet.noneOf(Event.class);

  @ParameterizedTest
  @EnumSource
  void everyCrashLeavesAPrefixWithAllPromisedWrites(Crash crash) {
    for (Tour.Route route : Tour.Route.values()) {
      sweep(route, crash);
    }
    assertThat(reached)
        .contains(
            Event.COVERED_TABLE_DROPPED,
            Event.UNLOGGED_WRITES_LOST,
            Event.JOB_SPLIT,
            Event.EVACUATION,
            Event.BLOB_FILE_EMPTIED,
            Event.INGEST_BY_LINK,
            Event.INGEST_BY_COPY,
            Event.CHECKPOINT_BY_LINK,
            Event.CHECKPOINT_BY_COPY);
  }

  /** A killed creation leaves directories that exist and yet are not durable. */
  @Test
  void aStoreWhoseCreationWasKilledIsDurableOnceItOpens() {
    ModelledStore subject = new ModelledStore(1, reached);
    for (Image image : imagesDuring(subject, () -> Crash.KILL, () -> subject.open(Tour.OPTIONS))) {
      image.store.open(Tour.OPTIONS);
      image.store.write(List.of(new Write.Put("a", "key", "value")), Durability.POWER_LOSS);
      new Image(image.point, image.store.after(Crash.POWER_LOSS_KEEPING_NOTHING)).recover();
      image.store.close();
    }
    subject.close();
  }

  /** Few of the ways in which power loss can follow matter, so each is tried many times. */
  @Test
  void aStoreWhoseCreationWasKilledSurvivesPowerLossInItsNextOpen() {
    ModelledStore subject = new ModelledStore(1, reached);
    for (Image killed : imagesDuring(subject, () -> Crash.KILL, () -> subject.open(Tour.OPTIONS))) {
      if (killed.point.contains("SYNC_DIRECTORY")) {
        for (int draw = 0; draw < 4; draw++) {
          Image again = new Image(killed.point, killed.store.after(Crash.KILL));
          imagesDuring(again.store, () -> Crash.POWER_LOSS_KEEPING_SOME, again::recover)
              .forEach(nested -> nested.within(killed).recover());
        }
      }
    }
    subject.close();
  }

  private void sweep(Tour.Route route, Crash crash) {
    Seeds.forEach(
        1,
        0.005,
        seed -> {
          ModelledStore subject = new ModelledStore(seed, reached);
          Inputs inputs = new Inputs(seed, null, 0);
          List<Image> images =
              imagesDuring(subject, () -> crash, new Tour(route, subject, seed, 0)::run);
          if (route == Tour.Route.LIFE) {
            assertThat(images)
                .as("manifests: at creation, at two opens, and by rollover")
                .filteredOn(image -> image.point.contains("RENAME"))
                .hasSizeGreaterThan(3);
          }
          for (Image image : images) {
            if (inputs.below(RECOVERIES_PER_NESTED_SWEEP) == 0) {
              imagesDuring(
                      image.store,
                      () -> inputs.oneOf(Crash.values()),
                      () -> image.recover(route.options()))
                  .forEach(nested -> nested.within(image).recover(route.options()));
            } else {
              image.recover(route.options());
            }
          }
        });
  }

  /** What one crash has left. */
  private record Image(String point, ModelledStore store) {
    Image within(Image outer) {
      return new Image(outer.point + ", then " + point, store);
    }

    void recover() {
      recover(Tour.OPTIONS);
    }

    void recover(Options options) {
      try {
        assertThat(store.open(options)).isTrue();
        store.halt();
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(point + ": " + e, e);
      }
    }
  }

  private static List<Image> imagesDuring(
      ModelledStore subject, Supplier<Crash> crashes, Runnable work) {
    List<Image> images = new ArrayList<>();
    Consumer<Object> take =
        point -> {
          Crash crash = crashes.get();
          images.add(new Image(crash + " before " + point, subject.after(crash)));
        };
    subject.host.faults.observe(operation -> {
      if (operation.mutating()) {
        take.accept(operation);
      }
    });
    work.run();
    take.accept("nothing more");
    return images;
  }
}
