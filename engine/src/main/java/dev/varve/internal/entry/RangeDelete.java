package dev.varve.internal.entry;

/** Hides every entry in a range that is older than a sequence number. */
public record RangeDelete(KeyRange range, long sequence) {
  /** What its objects take beside the bytes of its keys. */
  private static final int OVERHEAD_BYTES = 256;

  /** About how much heap it takes, in a sorted list. */
  public long heapBytes() {
    return (long) OVERHEAD_BYTES
        + range.start().length()
        + (range.hasLimit() ? range.limit().length() : 0);
  }
}
