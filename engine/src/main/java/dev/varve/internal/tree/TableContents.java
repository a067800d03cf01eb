package dev.varve.internal.tree;

import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;

/**
 * What planning needs to know of a table's entries.
 *
 * @param entries every version of every key
 * @param deletes the entries that are tombstones
 * @param shadowed the entries beneath a newer put or delete, which only a snapshot can see
 * @param rangeDeletes the fragments of range deletes
 * @param valueBytes separated values included
 * @param blobs what its entries refer to in blob files
 * @param quarterExpiry about when a quarter of its bytes will have expired
 */
public record TableContents(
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
    long latestExpiry) {

  /** Whether the exact figures are the same. */
  public boolean matches(TableContents other) {
    return other.equals(
        new TableContents(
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
            latestExpiry));
  }

  void encode(Encoder out) {
    out.putVarint(entries).putVarint(deletes).putVarint(shadowed).putVarint(rangeDeletes);
    out.putVarint(keyBytes).putVarint(valueBytes);
    blobs.encode(out);
    out.putVarint(minSequence).putVarint(maxSequence);
    out.putLong(earliestExpiry).putLong(quarterExpiry).putLong(latestExpiry);
  }

  static TableContents decode(Decoder in) {
    return new TableContents(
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
        in.getLong());
  }
}
