package dev.varve.options;

import java.lang.invoke.VarHandle;
import java.util.function.Consumer;

/**
 * The knobs that experiments and bulk loads turn. None changes a result on undamaged data.
 *
 * <p>Immutable and thread-safe: a method that changes a setting returns a copy. Only those that
 * take a number throw.
 */
public final class Tuning {
  private static final int MAX_COMPACTION_READ_BYTES = 256 << 10;
  private static final Tuning DEFAULTS = new Tuning();

  // Set only on a copy, before it is returned.
  private int blockBytes = 8 << 10;
  private int filterBitsPerKey = 10;
  private long writeBufferBytes = 64L << 20;
  private long tableBytes = 64L << 20;
  private boolean derivesWriteBufferBytes = true;
  private boolean derivesTableBytes = true;
  private boolean verifiesChecksums = true;
  private boolean pinsMetadata = true;
  private boolean alignsBlocks;
  private boolean hasEvenFilters;
  private boolean hasLastLevelFilters = true;
  private boolean compactsAutomatically = true;
  private int compactionReadBytes = MAX_COMPACTION_READ_BYTES;

  private Tuning() {}

  /** The defaults, which each method names. */
  public static Tuning defaults() {
    return DEFAULTS;
  }

  /**
   * The size of a block before compression: 64 bytes to 64 KiB, by default 8 KiB.
   *
   * @throws IllegalArgumentException if it is out of that range
   */
  public Tuning withBlockBytes(int bytes) {
    checkRange("Block size", bytes, 64, 64 << 10);
    return with(copy -> copy.blockBytes = bytes);
  }

  /**
   * The mean size of Bloom filters: 0 for none, at most 32, by default 10.
   *
   * @throws IllegalArgumentException if it is out of that range
   */
  public Tuning withFilterBitsPerKey(int bits) {
    checkRange("Filter bits per key", bits, 0, 32);
    return with(copy -> copy.filterBitsPerKey = bits);
  }

  /**
   * The size at which the memtable is flushed: 1 KiB to 4 GiB, and never more than a sixth of the
   * budget. By default it is a 32nd of the budget, from 64 MiB to 1 GiB. Keyspaces share the
   * memtable, so only the store's value counts.
   *
   * @throws IllegalArgumentException if it is out of that range
   */
  public Tuning withWriteBufferBytes(long bytes) {
    checkRange("Write buffer size", bytes, 1 << 10, 4L << 30);
    return with(copy -> {
      copy.writeBufferBytes = bytes;
      copy.derivesWriteBufferBytes = false;
    });
  }

  /**
   * The size at which a table file is ended: 256 bytes to 4 GiB. By default it starts at 64 MiB, or
   * an eighth of a smaller budget, and grows with the square root of the size of the keyspace: to
   * 400 MiB at 10 TiB.
   *
   * @throws IllegalArgumentException if it is out of that range
   */
  public Tuning withTableBytes(long bytes) {
    checkRange("Table size", bytes, 256, 4L << 30);
    return with(copy -> {
      copy.tableBytes = bytes;
      copy.derivesTableBytes = false;
    });
  }

  /**
   * Whether reads verify data blocks, as they do by default. Indexes, filters and the inputs of a
   * compaction are always verified.
   *
   * <p>With this off, a read of a damaged data block can give a wrong answer.
   */
  public Tuning withChecksumVerification(boolean verify) {
    return with(copy -> copy.verifiesChecksums = verify);
  }

  /**
   * Whether indexes and filters are kept in preference to data, up to half of the cache, as they
   * are by default. Otherwise they compete with data blocks.
   */
  public Tuning withPinnedMetadata(boolean pin) {
    return with(copy -> copy.pinsMetadata = pin);
  }

  /**
   * Whether data blocks are padded so that each touches as few 4 KiB pages of its file as it can.
   * That saves device reads and costs space, much of it if blocks are compressed. Off by default.
   */
  public Tuning withAlignedBlocks(boolean align) {
    return with(copy -> copy.alignsBlocks = align);
  }

  /**
   * Whether all levels get the same filter bits per key. By default smaller runs get more and the
   * last level fewer, which gives the fewest false positives for the memory.
   *
   * <p>With a mean of 10 bits, small runs get up to 20 and the last level about 9.
   */
  public Tuning withEvenFilters(boolean even) {
    return with(copy -> copy.hasEvenFilters = even);
  }

  /**
   * Whether the last level has filters, as it does by default. They take most of the filters'
   * memory, and help only with keys that are absent.
   */
  public Tuning withLastLevelFilters(boolean filters) {
    return with(copy -> copy.hasLastLevelFilters = filters);
  }

  /**
   * The most that compaction reads at once: 4 to 256 KiB, by default 256 KiB, less the room for a
   * block. It never reads less than a block.
   *
   * <p>Compaction reads past the cache, in every read mode. It reads separated values, and those
   * above 32 KiB, one by one.
   *
   * @throws IllegalArgumentException if it is out of that range
   */
  public Tuning withCompactionReadBytes(int bytes) {
    checkRange("Compaction read size", bytes, 4 << 10, MAX_COMPACTION_READ_BYTES);
    return with(copy -> copy.compactionReadBytes = bytes);
  }

  /**
   * Whether compactions start by themselves, as they do by default. Turn that off for a load that
   * ends with {@code Keyspace.compact}: each flush then adds a run that reads must search, no space
   * is reclaimed, and writers wait only for flushes. Compactions that are asked for still run, and
   * a damaged table still goes into quarantine.
   *
   * <p>After an open with it on again, writers may wait until compaction has caught up.
   *
   * <p>While it is off, the compaction debt is 0 and {@code Store.awaitCompaction} waits only for
   * flushes. A compaction that is asked for merges level 0 in passes of 3 to 40 runs, depending on
   * the budget, and needs disk space for a second copy of that level.
   */
  public Tuning withAutomaticCompaction(boolean automatic) {
    return with(copy -> copy.compactsAutomatically = automatic);
  }

  /** See {@link #withAutomaticCompaction}. */
  public boolean compactsAutomatically() {
    return compactsAutomatically;
  }

  /** See {@link #withAlignedBlocks}. */
  public boolean alignsBlocks() {
    return alignsBlocks;
  }

  /** See {@link #withEvenFilters}. */
  public boolean hasEvenFilters() {
    return hasEvenFilters;
  }

  /** See {@link #withLastLevelFilters}. */
  public boolean hasLastLevelFilters() {
    return hasLastLevelFilters;
  }

  /** See {@link #withCompactionReadBytes}. */
  public int compactionReadBytes() {
    return compactionReadBytes;
  }

  /** See {@link #withBlockBytes}. */
  public int blockBytes() {
    return blockBytes;
  }

  /** See {@link #withFilterBitsPerKey}. */
  public int filterBitsPerKey() {
    return filterBitsPerKey;
  }

  /** Whether the size of the memtable follows the budget, as it does unless one is set. */
  public boolean derivesWriteBufferBytes() {
    return derivesWriteBufferBytes;
  }

  /** Whether the size of tables follows the budget and the data, as it does unless one is set. */
  public boolean derivesTableBytes() {
    return derivesTableBytes;
  }

  /** What {@link #withWriteBufferBytes} has set, or else 64 MiB. */
  public long writeBufferBytes() {
    return writeBufferBytes;
  }

  /** What {@link #withTableBytes} has set, or else 64 MiB. */
  public long tableBytes() {
    return tableBytes;
  }

  /** See {@link #withChecksumVerification}. */
  public boolean verifiesChecksums() {
    return verifiesChecksums;
  }

  /** See {@link #withPinnedMetadata}. */
  public boolean pinsMetadata() {
    return pinsMetadata;
  }

  private Tuning with(Consumer<Tuning> change) {
    Tuning copy = new Tuning();
    copy.blockBytes = blockBytes;
    copy.filterBitsPerKey = filterBitsPerKey;
    copy.writeBufferBytes = writeBufferBytes;
    copy.tableBytes = tableBytes;
    copy.derivesWriteBufferBytes = derivesWriteBufferBytes;
    copy.derivesTableBytes = derivesTableBytes;
    copy.verifiesChecksums = verifiesChecksums;
    copy.pinsMetadata = pinsMetadata;
    copy.alignsBlocks = alignsBlocks;
    copy.hasEvenFilters = hasEvenFilters;
    copy.hasLastLevelFilters = hasLastLevelFilters;
    copy.compactsAutomatically = compactsAutomatically;
    copy.compactionReadBytes = compactionReadBytes;
    change.accept(copy);
    VarHandle.storeStoreFence(); // As for final fields: no thread sees a half-made copy.
    return copy;
  }

  private static void checkRange(String what, long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          what + " must be from " + min + " to " + max + ", not " + value);
    }
  }
}
