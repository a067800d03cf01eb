package dev.varve.internal.version;

import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;

/**
 * What planning needs to know of a table's entries. Fields are varints unless a type is given.
 *
 * <pre>
 * | entries | deletes | shadowed | range deletes | key bytes | value bytes |
 * | count of blob files | for each: its number, and the bytes of it that the table uses |
 * | min sequence | max sequence |
 * | earliest expiry: i64 | quarter expiry: i64 | latest expiry: i64 |
 * | max row bytes | shadowed bytes |
 * </pre>
 *
 * <p>Format 1 lacks the last two. A new field must go at the end, and have a default for older
 * tables.
 *
 * @param entries all entries, older ones included
 * @param deletes the entries that are tombstones
 * @param shadowed the entries beneath a newer put or delete, which only a snapshot can see
 * @param rangeDeletes the fragments of range deletes
 * @param valueBytes separated values included
 * @param blobs what its entries refer to in blob files
 * @param quarterExpiry about when a quarter of its bytes will have expired
 * @param maxRowBytes the largest key and value together; 0 in a table of format 1, which does not
 *     say
 * @param shadowedBytes the keys and values of the shadowed entries; 0 in format 1
 */
public record TableProperties(
    long entries,
    long deletes,
    long shadowed,
    long rangeDeletes,
    long keyBytes,
    long valueBytes,
    BlobUses blobs,
    long minSequence,
    long maxSequence,
    long earliestExpiry,
    long quarterExpiry,
    long latestExpiry,
    long maxRowBytes,
    long shadowedBytes) {
  /** The bytes of its keys and values. */
  public long rowBytes() {
    return keyBytes + valueBytes;
  }

  /** Whether the figures that reads rely on are the same. */
  public boolean matches(TableProperties other) {
    return other.equals(
        new TableProperties(
            entries,
            deletes,
            shadowed,
            rangeDeletes,
            keyBytes,
            valueBytes,
            blobs,
            minSequence,
            maxSequence,
            earliestExpiry,
            other.quarterExpiry,
            latestExpiry,
            other.maxRowBytes,
            other.shadowedBytes));
  }

  void encode(Encoder out) {
    out.putVarint(entries).putVarint(deletes).putVarint(shadowed).putVarint(rangeDeletes);
    out.putVarint(keyBytes).putVarint(valueBytes);
    blobs.encode(out);
    out.putVarint(minSequence).putVarint(maxSequence);
    out.putLong(earliestExpiry).putLong(quarterExpiry).putLong(latestExpiry);
    out.putVarint(maxRowBytes).putVarint(shadowedBytes);
  }

  static TableProperties decode(Decoder in) {
    return new TableProperties(
        in.getCount(),
        in.getCount(),
        in.getCount(),
        in.getCount(),
        in.getCount(),
        in.getCount(),
        BlobUses.decode(in),
        in.getCount(),
        in.getCount(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.hasMore() ? in.getCount() : 0,
        in.hasMore() ? in.getCount() : 0);
  }
}
