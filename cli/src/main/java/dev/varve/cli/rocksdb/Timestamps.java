package dev.varve.cli.rocksdb;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the rows of one family as its application sees them. A {@code TtlDB} ends each value
 * with the second of its writing, which becomes the row's expiry.
 */
final class Timestamps {
  private static final Pattern TTL_FILTER = Pattern.compile("TtlCompactionFilter.*|Delete By TTL");
  private static final Pattern TTL = Pattern.compile("[{;]ttl=(-?\\d+)");

  /** The day that {@code TtlDB} came out. It takes any earlier time for damage. */
  private static final long EARLIEST_SECOND = 1_368_146_402;

  private final Family family;
  private final Consumer<String> warnings;
  private final Instant start = Instant.now();
  private final long latestLikelySecond = start.plus(Duration.ofDays(1)).getEpochSecond();

  /** Null for a plain family, and not positive for rows that never expire. */
  private final @Nullable Integer ttlSeconds;

  private boolean mayHaveTtl;
  private long rows;
  private long overdue;

  Timestamps(Family family, SourceFlags flags, Consumer<String> warnings) {
    this.family = family;
    this.warnings = warnings;
    if (flags.ttlSeconds != null && flags.keepsTimestamps) {
      throw new IllegalArgumentException("give --ttl or --as-stored, not both");
    }
    String filter = family.compactionFilter().orElse("");
    boolean isTtlDb = TTL_FILTER.matcher(OptionsFile.idOf(filter)).matches();
    if (!filter.isEmpty() && (!isTtlDb || filter.matches(".*user_filter\\w*=(?!nullptr).*"))) {
      warnings.accept(
          "%s has the compaction filter %s, which will not run in Varve"
              .formatted(family, isTtlDb ? filter : OptionsFile.idOf(filter)));
    }
    if (family.isRecorded() && !isTtlDb) {
      if (flags.ttlSeconds != null && !family.wasInATtlDb()) {
        throw new IllegalArgumentException(
            family + " is not of a TtlDB, and --ttl would cut four bytes off each of its values");
      } else if (flags.ttlSeconds == null && family.wasInATtlDb() && !flags.keepsTimestamps) {
        throw new IllegalArgumentException(
            family
                + " is of a TtlDB that was last opened as a plain database; give --ttl to take off its timestamps, or else --as-stored");
      }
    }
    if (flags.ttlSeconds != null || flags.keepsTimestamps || !isTtlDb) {
      ttlSeconds = flags.ttlSeconds;
    } else {
      ttlSeconds = recordedTtl(filter);
    }
    mayHaveTtl = !family.isRecorded() && ttlSeconds == null && !flags.keepsTimestamps;
  }

  void pass(byte[] key, byte[] value, RocksDbSource.Rows to) {
    rows++;
    if (ttlSeconds == null) {
      mayHaveTtl =
          mayHaveTtl && secondOf(value) >= EARLIEST_SECOND && secondOf(value) <= latestLikelySecond;
      to.accept(key, value, null);
      return;
    }
    long written = secondOf(value);
    if (written < EARLIEST_SECOND) {
      throw new RowException(key, "has no timestamp of a TtlDB; --as-stored copies every byte");
    }
    // A TtlDB keeps a row through the whole of its last second.
    Instant expiresAt = ttlSeconds > 0 ? Instant.ofEpochSecond(written + ttlSeconds + 1) : null;
    if (expiresAt == null || expiresAt.isAfter(start)) {
      to.accept(key, Arrays.copyOf(value, value.length - Integer.BYTES), expiresAt);
    } else {
      overdue++;
    }
  }

  void finish() {
    if (mayHaveTtl && rows > 0) {
      throw new IllegalArgumentException(
          "%s is in no OPTIONS file, and each of its values ends as a TtlDB's would; give --ttl if it is one, or else --as-stored"
              .formatted(family));
    }
    if (overdue > 0) {
      warnings.accept(
          "%s: left out %d row%s past the TTL of %d s (--ttl 0 keeps all rows for good)"
              .formatted(family, overdue, overdue == 1 ? "" : "s", ttlSeconds));
    }
  }

  private int recordedTtl(String filter) {
    Matcher ttl = TTL.matcher(filter);
    if (!ttl.find()) {
      throw new IllegalArgumentException(
          family + " is of a TtlDB that does not record its TTL; give it with --ttl");
    }
    return Integer.parseInt(ttl.group(1));
  }

  private static long secondOf(byte[] value) {
    return value.length < Integer.BYTES
        ? 0
        : ByteBuffer.wrap(value).order(LITTLE_ENDIAN).getInt(value.length - Integer.BYTES);
  }
}
