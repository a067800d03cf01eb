package dev.varve.scenarios;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.numberOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Batch;
import dev.varve.Range;
import dev.varve.Transaction;
import dev.varve.error.StoreException;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import dev.varve.testing.Crowd;
import java.io.IOException;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Mergers written by the application. */
class MergerTest extends Scenario {
  private static final byte[] KEY = key(1);

  /** A merger that leaves its work to {@link Merger#append}, after a hook has seen the operands. */
  record Hooked(String name, Consumer<List<byte[]>> hook) implements Merger {
    @Override
    public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
      hook.accept(operands);
      return Merger.append().merge(key, base, operands);
    }
  }

  /** A set of bits. An operand n adds n, and its complement removes it. An empty set is no row. */
  private static final class BitSets implements Merger {
    @Override
    public String name() {
      return "bits";
    }

    @Override
    public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
      BitSet set = base == null ? new BitSet() : BitSet.valueOf(base);
      for (byte[] operand : operands) {
        int member = (int) numberOf(operand);
        set.set(member < 0 ? ~member : member, member >= 0);
      }
      return set.isEmpty() ? null : set.toByteArray();
    }
  }

  /** Each thread owns some members of every set, so the order of their changes is known. */
  @Test
  void aSetMergerOnEightThreadsEqualsAModel() throws InterruptedException {
    Options sets = withMerger(new BitSets()).withTuning(withBuffersOf(64 << 10).tuning());
    boolean[][] model = new boolean[50][64];
    for (int opens = 0; opens < 3; opens++) {
      open(sets);
      Crowd crowd = new Crowd(opens);
      for (int thread = 0; thread < 8; thread++) {
        int firstMember = 8 * thread;
        crowd.repeat(
            1,
            Scale.of(1000, 30_000),
            random -> {
              int set = random.nextInt(model.length);
              int member = firstMember + random.nextInt(8);
              assertThat(members(set).get(member)).isEqualTo(model[set][member]);
              model[set][member] = random.nextBoolean();
              rows.merge(key(set), key(model[set][member] ? member : ~member));
              if (random.nextInt(2000) == 0) {
                store.flush();
              }
            });
      }
      crowd.run();
    }

    open(sets);
    for (int set = 0; set < model.length; set++) {
      for (int member = 0; member < 64; member++) {
        assertThat(members(set).get(member)).isEqualTo(model[set][member]);
      }
    }
  }

  @Test
  void aMergerThatThrowsFailsThatReadAndLosesNothing() {
    Error bug = new StackOverflowError("a bug in the merger");
    Consumer<List<byte[]>> broken =
        _ -> {
          throw bug;
        };
    open(withMerger(new Hooked("text", broken)));
    rows.put(key(0), bytes("plain"));
    rows.put(KEY, bytes("a"));
    for (String operand : List.of("b", "c", "d")) {
      rows.merge(KEY, bytes(operand));
      rows.compact(Range.all());
    }

    assertThatThrownBy(() -> rows.get(KEY)).isInstanceOf(StoreException.class).hasCause(bug);
    assertThatThrownBy(() -> count(rows, Range.all())).isInstanceOf(StoreException.class);
    assertThat(rows.get(key(0))).isEqualTo(bytes("plain"));
    assertThat(store.stats().failure()).isEmpty();
    open(withMerger(new Hooked("text", _ -> {})));
    assertThat(rows.get(KEY)).isEqualTo(bytes("abcd"));
  }

  /** Folding them one by one would copy the growing value each time. */
  @Test
  void readsAndCompactionsPassOperandsInThousands() {
    LongAdder calls = new LongAdder();
    LongAdder operands = new LongAdder();
    Consumer<List<byte[]>> counter =
        given -> {
          calls.increment();
          operands.add(given.size());
        };
    open(withMerger(new Hooked("text", counter)));
    int count = Scale.of(50_000, 500_000);
    byte[] expected = new byte[count];
    new SplittableRandom(1).nextBytes(expected);
    writeEach(count, (batch, i) -> batch.merge(rows, KEY, new byte[] {expected[i]}));

    assertThat(rows.get(KEY)).isEqualTo(expected);

    rows.compact(Range.all());
    assertThat(rows.get(KEY)).isEqualTo(expected);
    // Each goes to the read and to the compaction, and may be folded in the background too.
    assertThat(operands.sum()).isBetween((long) count, 3L * count + calls.sum());
    assertThat(calls.sum()).isLessThan(operands.sum() / 1000);
  }

  @Test
  void aSumRefusesWhatItCouldNotAddAtEveryKindOfWrite() {
    open(withMerger(Merger.longSum()));
    rows.merge(KEY, key(2));
    byte[] wrong = new byte[4];
    Batch batch = new Batch().merge(rows, KEY, key(3));
    try (Transaction transaction = store.begin()) {
      List<Runnable> writes =
          List.of(
              () -> rows.merge(KEY, wrong),
              () -> rows.merge(KEY, wrong, Instant.MAX),
              () -> batch.merge(rows, KEY, wrong),
              () -> transaction.merge(rows, KEY, wrong));
      for (Runnable write : writes) {
        assertThatIllegalArgumentException()
            .isThrownBy(write::run)
            .withMessageContaining("8 bytes");
      }
      transaction.merge(rows, KEY, key(4)).delete(rows, key(2)).commit();
    }
    store.write(batch);
    assertThat(rows.get(KEY)).isEqualTo(key(9));
  }

  @Test
  void aBuiltInMergerIsFoundByItsRecordedName() {
    open(withMerger(Merger.longSum()));
    rows.merge(KEY, key(2));

    open(options);
    rows.merge(KEY, key(3));

    assertThat(rows.get(KEY)).isEqualTo(key(5));
  }

  @Test
  void anotherMergerFailsTheOpenAndChangesNothing() throws IOException {
    open(withMerger(Merger.longSum()));
    rows.merge(KEY, key(2));
    store.close();
    List<String> before = Folders.fingerprint(directory());

    Options other = withMerger(Merger.append());
    for (Options wrong : List.of(other, other.readOnly())) {
      assertThatThrownBy(() -> open(wrong))
          .isInstanceOf(StoreException.class)
          .hasMessageContainingAll(ROWS, "varve.longSum", "varve.append");
    }
    assertThat(Folders.fingerprint(directory())).isEqualTo(before);
  }

  @Test
  void withoutItsMergerAStoreKeepsTheOperands() {
    Options text = withMerger(new Hooked("text", _ -> {}));
    open(options);
    rows.put(KEY, bytes("a"));
    assertThatIllegalStateException()
        .isThrownBy(() -> rows.merge(KEY, KEY))
        .withMessageContaining("no merger");
    open(text);
    store.flush();
    rows.merge(KEY, bytes("b"));

    open(options);
    rows.compact(Range.all());
    store.verify();
    assertThatIllegalStateException().isThrownBy(() -> rows.get(KEY)).withMessageContaining("text");
    assertThatIllegalStateException().isThrownBy(() -> rows.merge(KEY, KEY));

    open(text);
    assertThat(rows.get(KEY)).isEqualTo(bytes("ab"));
  }

  private BitSet members(int set) {
    return BitSet.valueOf(Objects.requireNonNullElse(rows.get(key(set)), new byte[0]));
  }
}
