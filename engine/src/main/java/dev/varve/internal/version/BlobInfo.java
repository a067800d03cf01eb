package dev.varve.internal.version;

import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;

/**
 * What the manifest knows of a blob file.
 *
 * @param salt the identity that the file's checksums are tied to
 */
public record BlobInfo(long number, long salt, long fileBytes, int codec) {
  public Encoder encode(Encoder out) {
    return out.putVarint(number).putLong(salt).putVarint(fileBytes).putVarint(codec);
  }

  public static BlobInfo decode(Decoder in) {
    return new BlobInfo(in.getCount(), in.getLong(), in.getCount(), in.getInt(0xff));
  }
}
