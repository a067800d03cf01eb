package dev.varve.internal.version;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;

/**
 * What the manifest knows of a table. Fields are varints unless a type is given.
 *
 * <pre>
 * | file number | salt: u64 | file size | codec | key range | sequence shift | properties |
 * </pre>
 *
 * <p>{@link TableProperties} has the layout of the properties.
 *
 * @param salt the identity that the table's checksums are tied to
 * @param codec the codec it was written with; blocks that did not shrink have none
 * @param range holds its keys and its range deletes
 * @param sequenceShift is added to the sequence number of each row, which makes an ingested table
 *     the newest without rewriting it
 */
public record TableInfo(
    long number,
    long salt,
    long fileBytes,
    int codec,
    KeyRange range,
    long sequenceShift,
    TableProperties properties)
    implements TableList.Item {
  @Override
  public TableInfo info() {
    return this;
  }

  /** Returns this table under another file number, size and sequence shift. */
  public TableInfo asFile(long newNumber, long newFileBytes, long newSequenceShift) {
    return new TableInfo(newNumber, salt, newFileBytes, codec, range, newSequenceShift, properties);
  }

  /** Its own size and that of the separated values that it refers to. */
  public long totalBytes() {
    return fileBytes + properties.blobs().totalBytes();
  }

  public long maxSequence() {
    return properties.maxSequence() + sequenceShift;
  }

  public void encode(Encoder out) {
    out.putVarint(number).putLong(salt).putVarint(fileBytes).putVarint(codec);
    out.putRange(range.start().toBytes(), range.storedLimit()).putVarint(sequenceShift);
    properties.encode(out);
  }

  public static TableInfo decode(Decoder in) {
    long number = in.getCount();
    long salt = in.getLong();
    long fileBytes = in.getCount();
    int codec = in.getInt(0xff);
    KeyRange range =
        KeyRange.stored(
            in.getBytes(KeyRange.MAX_BOUND_BYTES), in.getBytes(KeyRange.MAX_BOUND_BYTES));
    if (range.isEmpty()) {
      throw in.damaged("a table's key range is empty");
    }
    return new TableInfo(
        number, salt, fileBytes, codec, range, in.getCount(), TableProperties.decode(in));
  }
}
