package dev.varve.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Folds the operands given to {@code Keyspace.merge} into a value, during reads and compactions.
 *
 * <p>It must be pure and thread-safe, and merging in stages must equal merging at once. If it
 * throws, or returns more than 256 MiB, compaction keeps the operands, and a read that called it
 * fails with a {@code StoreException} that has the cause. The static methods throw nothing.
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
   */
  static Merger longSum() {
    return BuiltInMerger.LONG_SUM;
  }

  /** Appends each operand, with no delimiter. */
  static Merger append() {
    return BuiltInMerger.APPEND;
  }
}
