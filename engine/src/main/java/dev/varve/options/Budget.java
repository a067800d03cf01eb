package dev.varve.options;

/**
 * Memory, background threads and open files, shared by every store that is given this object.
 *
 * <p>The memory holds memtables, the block cache, indexes, filters and IO buffers. It is taken as
 * needed and returned when the last of the stores closes. The page cache and the caller's arrays
 * are not part of it.
 *
 * <p>Immutable, thread-safe and compared by identity. Only the methods that make a budget throw.
 *
 * <p>Beside its tables, each store needs a few descriptors for its directory, lock, manifest and
 * logs. Batched gets add up to 32 io_uring rings, each with a descriptor and a few pages of kernel
 * memory. The budget's threads end when its last store closes.
 */
public final class Budget {
  private static final long MIN_BYTES = 16L << 20;
  private static final long MAX_BYTES = 1L << 40;

  private static final int MAX_THREADS = 256;

  /** A flush and two compactions together buffer a few MiB, which should be a small part. */
  private static final long BYTES_PER_THREAD = 64L << 20;

  static final Budget DEFAULT = ofBytes(256L << 20);

  private final long bytes;
  private final int threads;

  private Budget(long bytes, int threads) {
    this.bytes = bytes;
    this.threads = threads;
  }

  /**
   * A new budget, apart from all others.
   *
   * @throws IllegalArgumentException unless {@code bytes} is from 16 MiB to 1 TiB
   */
  public static Budget ofBytes(long bytes) {
    if (bytes < MIN_BYTES || bytes > MAX_BYTES) {
      throw new IllegalArgumentException(
          "A budget must be from 16 MiB to 1 TiB, not " + bytes + " bytes");
    }
    long threads =
        Math.min(Runtime.getRuntime().availableProcessors() / 4, bytes / BYTES_PER_THREAD);
    return new Budget(bytes, Math.clamp(threads, 1, MAX_THREADS));
  }

  /**
   * A new budget of the same size that runs this many compactions at once, and as many flushes. A
   * large compaction is split among them. The default is a quarter of the processors, but at most
   * one for each 64 MiB. With more than one for each 16 MiB, their buffers can exceed the budget.
   *
   * <p>While a caller waits in {@code Store.awaitCompaction} or {@code Keyspace.compact}, up to
   * twice as many threads work on that store.
   *
   * @throws IllegalArgumentException unless {@code threads} is from 1 to 256
   */
  public Budget withThreads(int threads) {
    if (threads < 1 || threads > MAX_THREADS) {
      throw new IllegalArgumentException(
          "A budget must have from 1 to " + MAX_THREADS + " threads, not " + threads);
    }
    return new Budget(bytes, threads);
  }

  /** See {@link #withThreads}. */
  public int threads() {
    return threads;
  }

  /** The off-heap memory that the stores keep to together. */
  public long bytes() {
    return bytes;
  }

  /** The size, for a person to read. */
  @Override
  public String toString() {
    return "Budget[" + bytes + " bytes]";
  }
}
