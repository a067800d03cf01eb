package dev.varve.internal.entry;

/** The sizes that the API allows, and those that follow from keeping everything in pages. */
public final class Limits {
  public static final int MAX_KEY_BYTES = 64 << 10;
  public static final int MAX_VALUE_BYTES = 256 << 20;
  public static final int MAX_BATCH_BYTES = 1 << 30;

  /** Sequence numbers leave one byte of a word for the kind. */
  public static final long MAX_SEQUENCE = (1L << 56) - 1;

  /** A longer value is kept in chunks, apart from its key. */
  public static final int MAX_INLINE_VALUE_BYTES = 32 << 10;

  /** The size of every chunk of a long value but the last. */
  public static final int CHUNK_BYTES = 60 << 10;

  /** The most that the heap may grow to. Asking the JVM costs a native call. */
  public static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  /**
   * The longest value that a read merges. It holds the parts and the result at once, so twice this.
   */
  public static final int MAX_MERGED_BYTES = (int) Math.min(MAX_VALUE_BYTES, HEAP_BYTES / 4);

  private Limits() {}

  public static void checkKey(long bytes) {
    check("A key", bytes, MAX_KEY_BYTES);
  }

  public static void check(String what, long bytes, int limit) {
    if (bytes > limit) {
      throw new IllegalArgumentException(
          what + " may have at most " + limit + " bytes, not " + bytes);
    }
  }
}
