package dev.varve.scenarios;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.observe.Stats;
import dev.varve.spi.Merger;
import dev.varve.spi.StoreEvent;
import dev.varve.spi.StoreListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a store tells its listener, Flight Recorder and the log. */
class EventTest extends Scenario {
  private final Diary diary = new Diary();
  private final List<LogRecord> logged = new CopyOnWriteArrayList<>();
  private final Logger logger = Logger.getLogger("dev.varve");
  private final Handler handler =
      new StreamHandler() {
        @Override
        public void publish(LogRecord record) {
          logged.add(record);
        }
      };

  private static final class Diary implements StoreListener {
    final List<StoreEvent> flushes = new CopyOnWriteArrayList<>();
    final List<StoreEvent> compactions = new CopyOnWriteArrayList<>();
    final List<StoreEvent> stalls = new CopyOnWriteArrayList<>();
    final List<StoreEvent> failures = new CopyOnWriteArrayList<>();
    final List<StoreEvent> leaks = new CopyOnWriteArrayList<>();

    @Override
    public void onFlush(StoreEvent event) {
      flushes.add(event);
    }

    @Override
    public void onCompaction(StoreEvent event) {
      compactions.add(event);
    }

    @Override
    public void onStall(StoreEvent event) {
      stalls.add(event);
    }

    @Override
    public void onFailure(StoreEvent event) {
      failures.add(event);
    }

    @Override
    public void onLeak(StoreEvent event) {
      leaks.add(event);
    }
  }

  @BeforeEach
  void captureTheLog() {
    logger.addHandler(handler);
    logger.setUseParentHandlers(false);
  }

  @AfterEach
  void releaseTheLog() {
    logger.removeHandler(handler);
    logger.setUseParentHandlers(true);
  }

  @Test
  void theEventsAddUpToTheStats() {
    open(withBuffersOf(32 << 10).withListener(diary));
    for (int round = 0; round < 5; round++) {
      fill(1000, 100);
    }
    store.flush();
    store.awaitCompaction();
    Stats stats = store.stats();
    store.close();

    assertThat(sum(diary.flushes, StoreEvent::bytesWritten)).isEqualTo(stats.flushBytesWritten());
    assertThat(sum(diary.compactions, StoreEvent::bytesRead))
        .isPositive()
        .isEqualTo(stats.compactionBytesRead());
    assertThat(sum(diary.compactions, StoreEvent::bytesWritten))
        .isEqualTo(stats.compactionBytesWritten());
    assertThat(diary.compactions).allSatisfy(it -> assertThat(it.keyspace()).contains(ROWS));
    assertThat(diary.stalls).hasSizeLessThanOrEqualTo((int) stats.stalls());
    assertThat(sum(diary.stalls, it -> it.duration().toNanos()))
        .isEqualTo(stats.stallTime().toNanos());
    assertThat(diary.failures).isEmpty();
    assertThat(warnings()).isEmpty();
  }

  @Test
  void aFailureReachesTheListenerAndTheLogWithItsCause() {
    Merger unchecked =
        new MergerTest.Hooked("sum", operands -> Merger.longSum().combine(key(1), operands));
    open(withMerger(unchecked).withListener(diary));
    rows.merge(key(1), bytes("not 8 bytes"));
    rows.compact(Range.all());
    store.close();

    assertThat(diary.failures.getFirst().failure().orElseThrow())
        .hasRootCauseInstanceOf(IllegalArgumentException.class);
    assertThat(warnings().getFirst().getMessage()).contains("8 bytes");
    assertThat(warnings().getFirst().getThrown())
        .hasRootCauseMessage("A sum takes values of 8 bytes, not 11");
  }

  @Test
  void aLeakIsReported() throws InterruptedException {
    open(options.withListener(diary));
    assertThat(store.begin()).isNotNull();

    eventually(() -> {
      System.gc();
      assertThat(diary.leaks).hasSize(1);
    });

    assertThat(store.stats().leakedHandles()).isOne();
    assertThat(warnings().getFirst().getMessage()).contains("never closed");
  }

  @Test
  void aListenerMayCallTheStoreAndMayThrow() throws InterruptedException {
    RuntimeException bug = new UnsupportedOperationException("a bug in the listener");
    open(
        options.withListener(
            new StoreListener() {
              @Override
              public void onFlush(StoreEvent event) {
                store.flush();
                throw bug;
              }
            }));

    for (int flushes : List.of(1, 2)) {
      fill(10, 100);
      store.flush();
      eventually(() -> assertThat(warnings()).hasSize(flushes));
    }

    assertThat(warnings()).extracting(LogRecord::getThrown).containsOnly(bug);
    assertThat(store.stats().failure()).isEmpty();
  }

  @Test
  void aFlightRecordingHoldsTheEvents() throws IOException {
    Path dump = folder.resolve("recording.jfr");
    open(options.withListener(diary));
    try (Recording recording = new Recording()) {
      recording.enable("dev.varve.StoreEvent");
      recording.start();
      fill(100, 100);
      rows.compact(Range.all());
      store.close();
      recording.dump(dump);
    }

    Map<String, List<RecordedEvent>> byType =
        RecordingFile.readAllEvents(dump).stream()
            .filter(
                it -> it.hasField("store") && directory().equals(Path.of(it.getString("store"))))
            .collect(Collectors.groupingBy(it -> it.getString("type")));
    RecordedEvent flush = byType.get("flush").getFirst();
    assertThat(flush.getLong("bytesWritten")).isEqualTo(diary.flushes.getFirst().bytesWritten());
    assertThat(flush.getDuration("timeTaken")).isEqualTo(diary.flushes.getFirst().duration());
    assertThat(byType.get("compaction"))
        .hasSameSizeAs(diary.compactions)
        .allMatch(it -> ROWS.equals(it.getString("keyspace")));
  }

  /** Those about this test's store. */
  private List<LogRecord> warnings() {
    return logged.stream()
        .filter(it -> it.getLevel().equals(Level.WARNING))
        .filter(it -> it.getMessage().startsWith(directory().toString()))
        .toList();
  }

  private static long sum(List<StoreEvent> events, ToLongFunction<StoreEvent> figure) {
    return events.stream().mapToLong(figure).sum();
  }
}
