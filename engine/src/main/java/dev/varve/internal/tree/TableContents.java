package dev.varve.internal.tree;

import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;

/**
 * What planning needs to know of a table's entries.
 *
 * @param entries every version of every key
 * @param deletes the entries that are tombstones
 * @param blobBytes the bytes that its entries refer to in other files
 */
public record TableContents(
    long entries,
    long deletes,
    long keyBytes,
    long valueBytes,
    long blobBytes,
    long minSequence,
    long maxSequence,
    long earliestExpiry,
    long latestExpiry) {

  /** Adds up the entries of a table as it is written or verified. */
  public static final class Tally {
    private long entries;
    private long deletes;
    private long keyBytes;
    private long valueBytes;
    private long minSequence = Limits.MAX_SEQUENCE;
    private long maxSequence;
    private long earliestExpiry = Kind.NEVER;
    private long latestExpiry = Long.MIN_VALUE;

    public void add(int kind, int keyLength, int valueLength, long sequence, long expiresAt) {
      entries++;
      deletes += kind == Kind.DELETE ? 1 : 0;
      keyBytes += keyLength;
      valueBytes += valueLength;
      minSequence = Math.min(minSequence, sequence);
      maxSequence = Math.max(maxSequence, sequence);
      earliestExpiry = Math.min(earliestExpiry, expiresAt);
      latestExpiry = Math.max(latestExpiry, expiresAt);
    }

    public TableContents total() {
      return new TableContents(
          entries,
          deletes,
          keyBytes,
          valueBytes,
          0,
          minSequence,
          maxSequence,
          earliestExpiry,
          latestExpiry);
    }
  }

  void encode(Encoder out) {
    out.putVarint(entries).putVarint(deletes);
    out.putVarint(keyBytes).putVarint(valueBytes).putVarint(blobBytes);
    out.putVarint(minSequence).putVarint(maxSequence);
    out.putLong(earliestExpiry).putLong(latestExpiry);
  }

  static TableContents decode(Decoder in) {
    return new TableContents(
        in.getCount(),
        in.getCount(),
        in.getCount(),
        in.getCount(),
        in.getCount(),
        in.getCount(),
        in.getCount(),
        in.getLong(),
        in.getLong());
  }
}
