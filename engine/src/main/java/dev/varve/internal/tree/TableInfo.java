package dev.varve.internal.tree;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;

/**
 * What the manifest knows of a table.
 *
 * @param salt the identity that the table's checksums are tied to
 * @param codec the codec it was written with; blocks that did not shrink have none
 */
public record TableInfo(
    long number, long salt, long fileBytes, int codec, KeyRange range, TableContents contents) {

  public void encode(Encoder out) {
    out.putVarint(number).putLong(salt).putVarint(fileBytes).putVarint(codec);
    out.putBytes(range.start().toBytes());
    // No limit is empty, so that stands for the end of all keys.
    out.putBytes(range.limit().equals(Key.END) ? new byte[0] : range.limit().toBytes());
    contents.encode(out);
  }

  public static TableInfo decode(Decoder in) {
    long number = in.getCount();
    long salt = in.getLong();
    long fileBytes = in.getCount();
    int codec = in.getInt(0xff);
    Key start = Key.of(in.getBytes(Limits.MAX_KEY_BYTES + 1));
    byte[] limit = in.getBytes(Limits.MAX_KEY_BYTES + 1);
    KeyRange range = new KeyRange(start, limit.length == 0 ? Key.END : Key.of(limit));
    if (range.isEmpty()) {
      throw in.damaged("a table's key range is empty");
    }
    return new TableInfo(number, salt, fileBytes, codec, range, TableContents.decode(in));
  }
}
