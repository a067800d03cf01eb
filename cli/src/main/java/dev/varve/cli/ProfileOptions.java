package dev.varve.cli;

import static dev.varve.cli.UsageException.require;
import static dev.varve.cli.text.Row.MAX_KEY_BYTES;

import dev.varve.options.Tuning;
import dev.varve.planner.Profile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code plan} that describe the store. */
final class ProfileOptions {
  private static final int MAX_VALUE_BYTES = 1 << 30;
  private static final double MAX_DATA_BYTES = 0x1p50;

  @Option(
      names = "--data-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      description = "The live keys and values, before compression.")
  private @Nullable Long dataBytes;

  @Option(
      names = "--keys",
      paramLabel = "COUNT",
      converter = Units.Count.class,
      description = "The rows in the store, in place of --data-size.")
  private @Nullable Long keys;

  @Option(
      names = "--key-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      defaultValue = "20",
      description = "Bytes per key (default: ${DEFAULT-VALUE}).")
  private long keyBytes;

  @Option(
      names = "--value-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      defaultValue = "400",
      description = "Bytes per value (default: ${DEFAULT-VALUE}).")
  private long valueBytes;

  @Option(
      names = "--compresses-to",
      paramLabel = "SHARE",
      defaultValue = "0.55",
      description = "Size on disk over raw size (default: ${DEFAULT-VALUE}, as in varve bench).")
  private double compressedShare;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      defaultValue = "1GiB",
      description = "The budget, for memtables and the cache (default: ${DEFAULT-VALUE}).")
  private long memoryBytes;

  @Option(
      names = "--write-buffer-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      defaultValue = "64MiB",
      description = "The size at which a memtable is flushed (default: ${DEFAULT-VALUE}).")
  private long writeBufferBytes;

  @Option(
      names = "--overwrites",
      paramLabel = "TIMES",
      description =
          "Predict writing for this many times the keys after a load, not for the steady state.")
  private double overwrites = Profile.FOR_EVER;

  @Option(
      names = "--flat-out",
      description = "Predict for writers that outrun compaction, which then merges more at once.")
  private boolean flatOut;

  Profile profile() {
    require(keyBytes >= 1 && keyBytes <= MAX_KEY_BYTES, "--key-size must be from 1 to 64KiB");
    require(valueBytes <= MAX_VALUE_BYTES, "--value-size must be at most 1GiB");
    require(
        compressedShare >= 0.01 && compressedShare <= 2, "--compresses-to must be from 0.01 to 2");
    require(memoryBytes >= 1 << 20, "--memory must be at least 1MiB");
    require(overwrites > 0, "--overwrites must be above 0");
    Profile profile =
        new Profile(
            keys(),
            (int) keyBytes,
            (int) valueBytes,
            compressedShare,
            memoryBytes,
            UsageException.blaming(
                "--write-buffer-size",
                () -> Tuning.defaults().withWriteBufferBytes(writeBufferBytes)),
            overwrites,
            flatOut);
    require(profile.keys() >= 1, "the data must hold at least one row");
    require(profile.dataBytes() <= MAX_DATA_BYTES, "the data must be at most 1024TiB");
    return profile;
  }

  private long keys() {
    if (keys != null && dataBytes == null) {
      return keys;
    }
    if (dataBytes != null && keys == null) {
      return dataBytes / (keyBytes + valueBytes);
    }
    throw new UsageException("give either --data-size or --keys");
  }
}
