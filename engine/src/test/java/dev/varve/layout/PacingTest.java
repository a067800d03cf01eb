package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers that outrun the background, on a virtual clock. */
class PacingTest {

  private static final int ROWS_PER_BUFFER = 140;
  private static final long MEGABYTE = 1_000_000;
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  /** What a put takes when nothing holds it back. */
  private static final long PUT_NANOS = TimeUnit.MICROSECONDS.toNanos(10);

  private final Random random = new Random(1);
  private int bufferBytes = 64 << 10;
  private int valueBytes = 400;
  private int keys = 16_000;
  private TimedMachine machine;
  private Store store;
  private Keyspace rows;
  private long longestPutNanos;
  private long mostDebtBytes;

  @AfterEach
  void close() {
    store.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hybrid", "leveled", "universal", "lazy-leveling"})
  void flatOutEverySecondIsNearTheMean(String layout) {
    open(16 * MEGABYTE, 2 * MEGABYTE, KeyspaceOptions.defaults().withLayout(Layout.parse(layout)));
    overwrite(keys); // The burst, and the levels filling up.

    assertSmooth(putsPerSecond(keys), 0.15);
  }

  @Test
  void slowFlushesPaceWritersToo() {
    // A flush must span several writes to its file, since only those take time here.
    bufferBytes = 4 << 20;
    valueBytes = 16 << 10;
    keys = 1000;
    open(4 * MEGABYTE, 1000 * MEGABYTE, KeyspaceOptions.defaults());
    overwrite(2 * keys);

    assertSmooth(putsPerSecond(6 * keys), 0.15);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void theRewritingOfBlobFilesPacesWritersAndBoundsGarbage(int seed) {
    random.setSeed(seed);
    open(16 * MEGABYTE, MEGABYTE / 2, KeyspaceOptions.defaults().withValueSeparation(100, 0.2));
    overwrite(keys);

    // Less even than the levels: a round of rewriting is a large part of so small a store.
    assertSmooth(putsPerSecond(keys), 0.35);
    assertThat(store.stats().blobGarbageBytes())
        .isLessThan((long) (0.45 * store.stats().blobFileBytes()));
  }

  @Test
  void aBurstWithinTheAllowanceIsNotDelayed() {
    open(100 * MEGABYTE, MEGABYTE / 10, KeyspaceOptions.defaults());
    long stalls = store.stats().stalls();

    overwrite(8 * ROWS_PER_BUFFER);

    assertThat(store.stats().levels().getFirst().runs()).isGreaterThan(6);
    assertThat(store.stats().stalls()).isEqualTo(stalls);
  }

  @Test
  void writersFollowADeviceThatSlowsDownAndDebtStaysBounded() {
    open(16 * MEGABYTE, 4 * MEGABYTE, KeyspaceOptions.defaults());
    overwrite(keys / 2);
    double before = putsPerSecond(keys / 2).getAverage();
    long debtBefore = mostDebtBytes;

    machine.setCompactionSpeed(MEGABYTE);
    overwrite(keys / 2);

    assertThat(before / putsPerSecond(keys / 4).getAverage()).isBetween(3.0, 5.0);
    assertThat(mostDebtBytes).isBetween(debtBefore, 3 * debtBefore);
    store.awaitCompaction();
    assertThat(store.stats().compactionDebtBytes()).isZero();
  }

  @Test
  void writersKeepMovingAndRunsStayFewWhileAStoreConvergesOnAnotherLayout() {
    open(
        16 * MEGABYTE,
        2 * MEGABYTE,
        KeyspaceOptions.defaults().withLayout(Layout.parse("T2,T2+,L1.1")));
    overwrite(keys);
    store.close();
    reopen(KeyspaceOptions.defaults().withLayout(Layout.parse("T2,L10+,L10")));

    IntSummaryStatistics seconds = putsPerSecond(keys / 4);

    assertThat(seconds.getMin()).isPositive();
    assertThat(seconds.getAverage()).isGreaterThan(400); // About 850 once it has converged.
    assertThat(longestPutNanos).isLessThan(SECOND / 20);
    assertThat(store.stats().levels()).allMatch(level -> level.runs() < 20);
  }

  private void assertSmooth(IntSummaryStatistics seconds, double tolerance) {
    assertThat(seconds.getCount()).isGreaterThan(5);
    assertThat(store.stats().stalls()).isPositive();
    assertThat((double) seconds.getMin()).isGreaterThan((1 - tolerance) * seconds.getAverage());
    assertThat((double) seconds.getMax()).isLessThan((1 + tolerance) * seconds.getAverage());
    assertThat(longestPutNanos).isLessThan(SECOND / 20);
  }

  private void open(long flushSpeed, long compactionSpeed, KeyspaceOptions options) {
    machine = new TimedMachine(flushSpeed, compactionSpeed);
    reopen(options);
    for (int row = 0; row < keys; row++) {
      rows.put(Rows.key(row), Rows.value(row, 0, valueBytes));
    }
    store.flush();
    store.awaitCompaction();
    machine.pass(2 * SECOND);
  }

  private void reopen(KeyspaceOptions options) {
    Tuning tuning =
        Tuning.defaults()
            .withWriteBufferBytes(bufferBytes)
            .withTableBytes(bufferBytes)
            .withBlockBytes(2048);
    store =
        machine.open(
            Options.defaults().withoutLog().withTuning(tuning).withKeyspace("rows", options));
    rows = store.keyspace("rows");
  }

  /** The puts of each whole second that it takes to do so many. */
  private IntSummaryStatistics putsPerSecond(int count) {
    longestPutNanos = 0;
    long start = machine.nanoTime();
    List<Integer> seconds = new ArrayList<>();
    for (int done = 0; done < count; done++) {
      overwrite(1);
      while (seconds.size() <= (machine.nanoTime() - start) / SECOND) {
        seconds.add(0);
      }
      seconds.set(seconds.size() - 1, seconds.getLast() + 1);
    }
    seconds.removeLast();

    return seconds.stream().mapToInt(Integer::intValue).summaryStatistics();
  }

  private void overwrite(int count) {
    for (int done = 0; done < count; done++) {
      int row = random.nextInt(keys);
      long start = machine.nanoTime();
      rows.put(Rows.key(row), Rows.value(row, 1, valueBytes));
      longestPutNanos = Math.max(longestPutNanos, machine.nanoTime() - start);
      mostDebtBytes = Math.max(mostDebtBytes, Seams.engine(store).debtBytes());
      machine.pass(PUT_NANOS);
    }
  }
}
