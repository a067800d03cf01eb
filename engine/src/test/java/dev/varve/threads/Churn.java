package dev.varve.threads;

import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.TightBudget;
import dev.varve.testing.Variety;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Settings under which memtables, tables and cached blocks come and go all the time. */
final class Churn {
  static final String KEYSPACE = "rows";

  private Churn() {}

  /** Three seeds in a row cover all read modes and codecs. Odd ones separate values. */
  static Options options(long seed) {
    RandomGenerator random = new SplittableRandom(seed);
    Compression compression = List.of(Compression.values()).get(Math.floorMod(seed + seed / 3, 3));
    Variety variety = new Variety(random);
    KeyspaceOptions rows =
        KeyspaceOptions.defaults().withCompression(compression).withLayout(variety.layout());
    return Options.defaults()
        .withReadMode(List.of(ReadMode.values()).get(Math.floorMod(seed + 1, 3)))
        .withKeyspace(KEYSPACE, seed % 2 == 0 ? rows : rows.withValueSeparation(500, 0.1))
        .withTuning(
            variety
                .vary(Tuning.defaults())
                .withWriteBufferBytes(512 << 10 << random.nextInt(3))
                .withTableBytes(256 << 10 << random.nextInt(3))
                .withBlockBytes(2048 << random.nextInt(5))
                .withPinnedMetadata(random.nextBoolean()));
  }

  /** Three seeds in a row have two, three and one thread for each lane of compaction. */
  static TightBudget budget(long seed) {
    return TightBudget.withThreads(1 + Math.floorMod(seed, 3));
  }

  /** About 700 bytes, and now and then a value that is kept in chunks. */
  static int valueLength(RandomGenerator random) {
    return random.nextInt(random.nextInt(500) == 0 ? 100_000 : 1200);
  }
}
