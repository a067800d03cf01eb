package dev.varve.internal.tree;

import dev.varve.internal.entry.Expiry;

/**
 * What some tables come to. A {@link TableList} keeps them for each of its chunks, so that sums
 * cost nothing and a search passes over the chunks that cannot match.
 *
 * @param bytes of the table files
 * @param blobBytes of the separated values that they refer to
 * @param rowBytes of their keys and values, before compression
 * @param shadowedBytes about how much of the files only a snapshot can see
 * @param quarterExpiry the earliest time at which a quarter of one of them has expired
 * @param lastDeadSequence the highest sequence number of any that has deletes or shadowed versions,
 *     which can go once no snapshot needs them; -1 if none has
 */
public record Totals(
    long bytes,
    long blobBytes,
    long keyBytes,
    long rowBytes,
    long maxRowBytes,
    long shadowedBytes,
    long entries,
    long deletes,
    long rangeDeletes,
    long earliestExpiry,
    long quarterExpiry,
    long lastDeadSequence) {
  public static final Totals NONE =
      new Totals(0, 0, 0, 0, 0, 0, 0, 0, 0, Expiry.NEVER, Expiry.NEVER, -1);

  public static Totals of(TableInfo table) {
    TableContents contents = table.contents();
    boolean hasDeadWeight = contents.deletes() + contents.shadowed() + contents.rangeDeletes() > 0;
    return new Totals(
        table.fileBytes(),
        contents.blobs().totalBytes(),
        contents.keyBytes(),
        contents.rowBytes(),
        contents.maxRowBytes(),
        (long)
            ((double) table.totalBytes()
                * contents.shadowedBytes()
                / Math.max(1, contents.rowBytes())),
        contents.entries(),
        contents.deletes(),
        contents.rangeDeletes(),
        contents.earliestExpiry(),
        contents.quarterExpiry(),
        hasDeadWeight ? table.maxSequence() : -1);
  }

  public Totals plus(Totals other) {
    return new Totals(
        bytes + other.bytes,
        blobBytes + other.blobBytes,
        keyBytes + other.keyBytes,
        rowBytes + other.rowBytes,
        Math.max(maxRowBytes, other.maxRowBytes),
        shadowedBytes + other.shadowedBytes,
        entries + other.entries,
        deletes + other.deletes,
        rangeDeletes + other.rangeDeletes,
        Math.min(earliestExpiry, other.earliestExpiry),
        Math.min(quarterExpiry, other.quarterExpiry),
        Math.max(lastDeadSequence, other.lastDeadSequence));
  }

  public long totalBytes() {
    return bytes + blobBytes;
  }
}
