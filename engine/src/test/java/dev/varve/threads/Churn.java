package dev.varve.threads;

import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Settings under which memtables, tables and cached blocks come and go all the time. */
final class Churn {
  static final String KEYSPACE = "rows";

  private Churn() {}

  /** Three seeds in a row cover all read modes and codecs. */
  static Options options(long seed) {
    RandomGenerator random = new SplittableRandom(seed);
    Compression compression = List.of(Compression.values()).get(Math.floorMod(seed + seed / 3, 3));
    return Options.defaults()
        .withReadMode(List.of(ReadMode.values()).get(Math.floorMod(seed + 1, 3)))
        .withKeyspace(KEYSPACE, KeyspaceOptions.defaults().withCompression(compression))
        .withTuning(
            Tuning.defaults()
                .withWriteBufferBytes(512 << 10 << random.nextInt(3))
                .withTableBytes(1 << 20)
                .withBlockBytes(2048 << random.nextInt(5))
                .withPinnedMetadata(random.nextBoolean()));
  }

  /** About 700 bytes, and now and then a value that is kept in chunks. */
  static int valueLength(RandomGenerator random) {
    return random.nextInt(random.nextInt(500) == 0 ? 100_000 : 1200);
  }
}
