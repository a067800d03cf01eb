package dev.varve.internal.version;

import dev.varve.internal.entry.Expiry;

/**
 * Sums and extremes over a set of tables. A {@link TableList} keeps them for each chunk, so that
 * sums cost nothing and a search can skip the chunks that cannot match.
 *
 * @param bytes the size of the table files
 * @param blobBytes the size of the separated values that they refer to
 * @param rowBytes the size of their keys and values, before compression
 * @param shadowedBytes about how much of the files only a snapshot can see
 * @param quarterExpiry the earliest time at which a quarter of one table has expired
 * @param lastDeadSequence the highest sequence number of any table that has deletes or shadowed
 *     entries, which can go once no snapshot needs them; -1 if no table has any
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
    TableProperties properties = table.properties();
    boolean hasDeadWeight =
        properties.deletes() + properties.shadowed() + properties.rangeDeletes() > 0;
    return new Totals(
        table.fileBytes(),
        properties.blobs().totalBytes(),
        properties.keyBytes(),
        properties.rowBytes(),
        properties.maxRowBytes(),
        (long)
            ((double) table.totalBytes()
                * properties.shadowedBytes()
                / Math.max(1, properties.rowBytes())),
        properties.entries(),
        properties.deletes(),
        properties.rangeDeletes(),
        properties.earliestExpiry(),
        properties.quarterExpiry(),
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
