package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.observe.KeyspaceStats;
import dev.varve.observe.Stats;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.spi.Merger;
import dev.varve.testing.TightBudget;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;

/**
 * A flight recording names the cause of each slow call. Waits are made long by a slow file system.
 */
class SlowCallTest extends Scenario {
  private static final Duration SLOW = Duration.ofMillis(100);

  private final SimulatedFileSystem files = new SimulatedFileSystem(1);

  @Test
  void aSyncADeviceReadAndPacing() throws IOException {
    try (TightBudget budget = new TightBudget(files);
        Store slow = budget.open(Path.of("/store"), withBuffersOf(1 << 10))) {
      Keyspace space = slow.keyspace(ROWS);
      space.put(key(1), key(1));
      slow.flush();

      slowDown(Operation.Kind.READ, ".table");
      assertThat(causesOf(() -> space.get(key(1)))).contains("get rows: device reads");
      slowDown(Operation.Kind.SYNC, ".log");
      assertThat(
              causesOf(() -> slow.write(new Batch().delete(space, key(2)), Durability.POWER_LOSS)))
          .contains("write null: sync");
      slowDown(Operation.Kind.SYNC, ".table");
      assertThat(
              causesOf(() -> {
                while (slow.stats().stallTime().compareTo(SLOW) < 0) {
                  space.put(key(3), new byte[2000]);
                }
              }))
          .contains("write rows: pacing");
      assertThat(slow.stats().syncLatency().percentile(100)).isGreaterThan(SLOW.dividedBy(2));
      files.setInterceptor(Interceptor.NONE);
    }
  }

  @Test
  void deadKeysOperandsAndAConflict() throws IOException {
    open(withMerger(Merger.append()));
    rows.put(key(0), key(0));
    writeEach(100_000, (batch, row) -> batch.delete(rows, key(row + 1)));
    Keyspace piled =
        store.keyspace(
            "piled",
            KeyspaceOptions.defaults()
                .withMerger(
                    new Merger() {
                      @Override
                      public String name() {
                        return "slow";
                      }

                      @Override
                      public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
                        LockSupport.parkNanos(SLOW.toNanos());
                        return key;
                      }
                    }));
    piled.merge(key(1), key(1));
    AtomicBoolean hasLost = new AtomicBoolean();

    assertThat(causesOf(() -> count(rows, Range.all()))).contains("step rows: dead keys");
    assertThat(causesOf(() -> piled.get(key(1)))).contains("get piled: operands");
    assertThat(
            causesOf(() ->
                store.transact(it -> {
                  rows.get(key(0));
                  if (!hasLost.getAndSet(true)) {
                    CompletableFuture.runAsync(
                            () -> rows.put(key(0), key(1)),
                            CompletableFuture.delayedExecutor(
                                SLOW.toMillis(), TimeUnit.MILLISECONDS))
                        .join();
                  }
                  return it.put(rows, key(0), key(2));
                })))
        .contains("transact null: conflict");
  }

  @Test
  void theFiguresCountEachKeyspaceAndEachKindOfCall() {
    open(options);
    Keyspace other = store.keyspace("other");
    fill(5000, 100);
    other.delete(key(1));
    store.flush();
    for (int row = 0; row < 5000; row++) {
      rows.get(key(row));
    }
    other.getAll(List.of(key(1), key(2)));
    count(other, Range.all());
    store.sync();

    assertThat(rows.stats())
        .extracting(
            KeyspaceStats::gets,
            KeyspaceStats::seeks,
            KeyspaceStats::writes,
            KeyspaceStats::userBytesWritten,
            KeyspaceStats::entries)
        .containsExactly(5000L, 0L, 5000L, 5000L * 108, 5000L);
    assertThat(rows.stats().diskBytes()).isEqualTo(store.stats().levels().getLast().bytes());
    assertThat(other.stats())
        .extracting(KeyspaceStats::gets, KeyspaceStats::seeks, KeyspaceStats::writes)
        .containsExactly(2L, 1L, 1L);
    Stats stats = store.stats();
    assertThat(stats.keyspaces()).containsExactly(other.stats(), rows.stats());
    assertThat(stats.getLatency().count()).isBetween(5001L - 256, 5001L);
    assertThat(stats.writeLatency().count()).isBetween(1L, 51L);
    assertThat(stats.seekLatency().count()).isEqualTo(1);
  }

  private void slowDown(Operation.Kind kind, String extension) {
    files.setInterceptor(operation -> {
      if (operation.kind() == kind && operation.path().toString().endsWith(extension)) {
        CompletableFuture.runAsync(
                () -> {}, CompletableFuture.delayedExecutor(SLOW.toMillis(), TimeUnit.MILLISECONDS))
            .join();
      }
      return Interceptor.Outcome.PROCEED;
    });
  }

  private List<String> causesOf(Runnable calls) throws IOException {
    Path file = folder.resolve("calls.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("dev.varve.SlowCall").withThreshold(Duration.ofNanos(100_000));
      recording.start();
      calls.run();
      recording.dump(file);
    }
    return RecordingFile.readAllEvents(file).stream()
        .filter(it -> it.getEventType().getName().equals("dev.varve.SlowCall"))
        .map(it ->
            it.getString("call") + " " + it.getString("keyspace") + ": " + it.getString("cause"))
        .toList();
  }
}
