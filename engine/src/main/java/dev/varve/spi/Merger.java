package dev.varve.spi;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Folds the operands given to {@code Keyspace.merge} into a value, during reads and in the
 * background.
 *
 * <p>It must be pure and thread-safe, and merging in stages must equal merging at once. If it
 * throws, or returns more than 256 MiB, compaction keeps the operands, and a read that called it
 * fails with a {@code StoreException} that has the cause. The static methods throw only {@code
 * NullPointerException}, for a null argument.
 *
 * <h2>What a read costs</h2>
 *
 * <p>The store remembers the values that it has merged, so a read costs about the same however many
 * operands its key has had. It merges operands again in these cases:
 *
 * <ul>
 *   <li>They expire at different times. The first read after one has expired merges all that
 *       compaction has not removed. For a rate limiter, give each window its own key and one
 *       expiry.
 *   <li>The value is above 1/256 of the heap, or 8 MiB. Each read merges the operands since the
 *       last flush or compaction that could merge them.
 *   <li>Many large values together pass 1/32 of the heap, or 64 MiB, so some are forgotten. A
 *       larger heap helps, and so does a smaller write buffer.
 *   <li>The value is read at more snapshots than its copies fit in 1/256 of the heap, or 8 MiB. A
 *       read then starts from the nearest older copy.
 * </ul>
 *
 * <p>Reading a merged value throws {@code ValueTooLargeException} if it passes 256 MiB or a quarter
 * of the heap, or if the heap has no room for it just then. The key still exists, and a cursor can
 * step over it. The {@code append} mergers fail before they build such a value.
 */
public interface Merger {
  /**
   * The name that the store records. Opening with a merger of another name fails. It is not empty,
   * and only those of built-in mergers start with {@code varve.}.
   */
  String name();

  /**
   * Applies operands to a value.
   *
   * @param base the value before the operands, or null if there was none
   * @param operands at least one, oldest first
   * @return the new value, or null to delete the key
   */
  byte @Nullable [] merge(byte[] key, byte @Nullable [] base, List<byte[]> operands);

  /**
   * Replaces two or more operands by one with the same effect on any base. This saves space and
   * time while the base is in a deeper level.
   *
   * @return null, as by default, to keep the operands as they are
   */
  default byte @Nullable [] combine(byte[] key, List<byte[]> operands) {
    return null;
  }

  /**
   * Sees an operand before it is written, or added to a batch or transaction, and may refuse it. It
   * runs on the writer's thread and must not change the arrays. By default all are accepted.
   *
   * @throws IllegalArgumentException to refuse it; what it throws reaches the writer as it is
   */
  default void checkOperand(byte[] key, byte[] operand) {}

  /**
   * Adds 8-byte big-endian integers, wrapping on overflow. It refuses an operand of any other
   * length with {@code IllegalArgumentException}. A put that operands follow must have 8 bytes too.
   *
   * <p>These are plain two's complement numbers, which are not what {@code KeyBuilder} writes.
   */
  static Merger longSum() {
    return BuiltInMerger.LONG_SUM;
  }

  /** Appends each operand, with no delimiter. */
  static Merger append() {
    return BuiltInMerger.APPEND;
  }

  /**
   * Appends each operand after a delimiter, as RocksDB's {@code stringappend} does. The first
   * operand of a key with no value gets none. The delimiter is copied, and is part of the name.
   */
  static Merger append(byte[] delimiter) {
    return BuiltInMerger.joining(requireNonNull(delimiter, "delimiter").clone());
  }

  /**
   * Adds 8-byte little-endian integers, wrapping on overflow, as RocksDB's {@code uint64add} does.
   * It refuses an operand of any other length with {@code IllegalArgumentException}. A put of
   * another length counts as zero.
   */
  static Merger littleEndianSum() {
    return BuiltInMerger.LITTLE_ENDIAN_SUM;
  }

  /** Keeps the greatest of the value and the operands, comparing unsigned bytes. */
  static Merger max() {
    return BuiltInMerger.MAX;
  }

  /** Takes the exclusive or of the value and the operands. Shorter ones are extended with zeros. */
  static Merger xor() {
    return BuiltInMerger.XOR;
  }

  /** Keeps the last operand, as if it had been put. */
  static Merger replace() {
    return BuiltInMerger.REPLACE;
  }

  /**
   * Joins lists of 32-bit decimal integers, such as {@code 7,-2}, into one in ascending order that
   * keeps repeats. It refuses any other operand with {@code IllegalArgumentException}. A put that
   * operands follow must be such a list too.
   */
  static Merger sortedInts() {
    return BuiltInMerger.SORTED_INTS;
  }

  /** The built-in merger that has this {@link #name}, if there is one. */
  static Optional<Merger> builtIn(String name) {
    return BuiltInMerger.named(requireNonNull(name, "name"));
  }
}
