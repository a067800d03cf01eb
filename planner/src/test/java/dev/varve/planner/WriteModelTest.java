package dev.varve.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The model against a small real store, in which compaction keeps up with the writer. */
class WriteModelTest {
  private static final int KEYS = 3_500;
  private static final int KEY_BYTES = 20;
  private static final int VALUE_BYTES = 1000;
  private static final int OVERWRITES = 2;
  private static final int WRITES_BETWEEN_WAITS = 100;
  private static final Tuning TUNING =
      Tuning.defaults().withWriteBufferBytes(64 << 10).withTableBytes(128 << 10);

  @TempDir Path folder;

  /** Holds the bounds in docs/guide/tuning.md, and prints the measured and predicted figures. */
  @ParameterizedTest
  @CsvSource({"hybrid,", "leveled,", "universal,", "lazy-leveling,", "hybrid, 0.2"})
  void predictsWritingAndSpace(String layout, Double garbageThreshold) {
    Design design =
        new Design(
            Layout.parse(layout), garbageThreshold == null ? null : new ValueLog(garbageThreshold));
    try (Store store = Store.open(folder, options(design))) {
      put(store, KEYS, IntStream.range(0, KEYS).iterator()::nextInt);
      Stats loaded = store.stats();
      SplittableRandom random = new SplittableRandom(1);
      double[] sizes = put(store, OVERWRITES * KEYS, () -> random.nextInt(KEYS));
      double laterSize = Arrays.stream(sizes).skip(sizes.length / 2).average().orElseThrow();
      Stats overwritten = store.stats();

      double dataBytes = (double) KEYS * (KEY_BYTES + VALUE_BYTES);
      Profile profile =
          new Profile(
              KEYS,
              KEY_BYTES,
              VALUE_BYTES,
              size(loaded) / dataBytes,
              1 << 30,
              TUNING,
              OVERWRITES,
              /* flatOut= */ false);
      WriteModel model = new WriteModel(profile, design);
      double writing = (written(overwritten) - written(loaded)) / (OVERWRITES * dataBytes);
      double space = laterSize / size(loaded);
      System.out.printf(
          "| `%s`%s | %.2f | %.2f | %.2f | %.2f |%n",
          layout,
          garbageThreshold == null ? "" : ", separated at " + garbageThreshold,
          writing,
          model.writeAmplification(),
          space,
          model.spaceAmplification());
      assertThat(model.writeAmplification()).isCloseTo(writing, withinPercentage(25));
      assertThat(model.spaceAmplification()).isCloseTo(space, withinPercentage(15));
      assertThat(model.peakSpaceAmplification()).isGreaterThan(space);
    }
  }

  private static Options options(Design design) {
    KeyspaceOptions keyspace =
        KeyspaceOptions.defaults().withLayout(design.layout()).withCompression(Compression.NONE);
    if (design.valueLog() != null) {
      keyspace = keyspace.withValueSeparation(VALUE_BYTES, design.valueLog().garbageThreshold());
    }
    return Options.defaults().withTuning(TUNING).withKeyspace("rows", keyspace);
  }

  /** Returns the size of the store after each wait for compaction. */
  private static double[] put(Store store, int count, IntSupplier keys) {
    DoubleStream.Builder sizes = DoubleStream.builder();
    Keyspace rows = store.keyspace("rows");
    for (int i = 1; i <= count; i++) {
      rows.put(
          ByteBuffer.allocate(KEY_BYTES).putInt(keys.getAsInt()).array(), new byte[VALUE_BYTES]);
      if (i % WRITES_BETWEEN_WAITS == 0) {
        store.awaitCompaction();
        sizes.add(size(store.stats()));
      }
    }
    store.flush();
    store.awaitCompaction();
    return sizes.build().toArray();
  }

  private static double written(Stats stats) {
    return (double) stats.flushBytesWritten() + stats.compactionBytesWritten();
  }

  private static double size(Stats stats) {
    return (double) stats.levels().stream().mapToLong(LevelStats::bytes).sum()
        + stats.blobFileBytes();
  }
}
