package dev.varve.backup;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.internal.store.StoreImage;
import dev.varve.internal.version.EditCodec;
import dev.varve.internal.version.Version;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * All that a repository knows of one backup.
 *
 * <pre>
 * | "VarveBak" | version: varint | sections | CRC32C of the above: u64 |
 * </pre>
 *
 * <p>The version is 1. These are the sections, by tag. A field with no type is a varint.
 *
 * <pre>
 * 1 summary    | taken at: i64 | sequence number | the store's directory: text |
 * 3 manifest   | the edit that makes the store's version: bytes |
 * 5 file       | type | number | salt: u64 | size | SHA-256: bytes | token: u64 |
 * </pre>
 *
 * <p>Each file has a section. Its type is 0 for a log, 1 for a table and 2 for a blob file.
 *
 * @param manifest the edit that makes the store's version, encoded
 */
@SuppressWarnings("ArrayRecordComponent") // No two are compared.
record Description(
    Instant takenAt, long sequence, String source, byte[] manifest, List<Stored> files) {
  /** "VarveBak" as a little-endian word. */
  private static final long MAGIC = 0x6b61426576726156L;

  private static final int VERSION = 1;
  private static final int SUMMARY = 1;
  private static final int MANIFEST = 3;
  private static final int FILE = 5;
  private static final int DIGEST_BYTES = 32;

  /**
   * A file of the store, and its copy.
   *
   * @param digest its SHA-256, in hexadecimal
   * @param token that of the backup which wrote the copy
   */
  record Stored(StoreImage.Piece piece, String digest, long token) {
    String name() {
      return digest + "-" + HexFormat.of().toHexDigits(token);
    }
  }

  long bytes(Predicate<Stored> which) {
    return files.stream().filter(which).mapToLong(it -> it.piece().bytes()).sum();
  }

  long storeId(Path file) {
    return version(file).identity().storeId();
  }

  Version version(Path file) {
    try {
      return Version.empty(0)
          .apply(EditCodec.decode(new Decoder(manifest, manifest.length, file, 0)));
    } catch (IllegalArgumentException e) {
      throw new CorruptionException(file, 0, "its list of tables is not sound: " + e.getMessage());
    }
  }

  byte[] encode() {
    Encoder out = new Encoder().putLong(MAGIC).putVarint(VERSION);
    out.putSection(
        SUMMARY,
        body -> body.putLong(takenAt.toEpochMilli()).putVarint(sequence).putString(source));
    out.putSection(MANIFEST, body -> body.putBytes(manifest));
    for (Stored file : files) {
      StoreImage.Piece piece = file.piece();
      out.putSection(
          FILE,
          body ->
              body.putVarint(types().indexOf(piece.type()))
                  .putVarint(piece.number())
                  .putLong(piece.salt())
                  .putVarint(piece.bytes())
                  .putBytes(HexFormat.of().parseHex(file.digest()))
                  .putLong(file.token()));
    }
    out.putLong(checksum(out.array(), out.length()));
    return Arrays.copyOf(out.array(), out.length());
  }

  /** Null if it is damaged, or was not written to its end. */
  static @Nullable Description decode(byte[] bytes, Path file) {
    int length = bytes.length - Long.BYTES;
    if (length < Long.BYTES
        || ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(length)
            != checksum(bytes, length)) {
      return null;
    }
    Decoder in = new Decoder(bytes, length, file, 0);
    if (in.getLong() != MAGIC) {
      return null;
    }
    long version = in.getCount();
    if (version != VERSION) {
      throw in.newerFormat("format version " + version);
    }
    Instant takenAt = Instant.EPOCH;
    long sequence = 0;
    String source = "";
    byte[] manifest = {};
    List<Stored> files = new ArrayList<>();
    while (in.hasMore()) {
      int tag = in.getTag();
      Decoder body = in.getSection();
      switch (tag) {
        case SUMMARY -> {
          takenAt = Instant.ofEpochMilli(body.getLong());
          sequence = body.getCount();
          source = body.getString();
        }
        case MANIFEST -> manifest = body.getBytes(Integer.MAX_VALUE);
        case FILE -> {
          StoreImage.Piece piece =
              new StoreImage.Piece(
                  types().get(body.getInt(types().size() - 1)),
                  body.getCount(),
                  body.getLong(),
                  body.getCount());
          files.add(
              new Stored(
                  piece, HexFormat.of().formatHex(body.getBytes(DIGEST_BYTES)), body.getLong()));
        }
        default -> in.skipUnknown(tag);
      }
    }
    return new Description(takenAt, sequence, source, manifest, files);
  }

  /** A type is stored as its place here. */
  private static List<Numbered> types() {
    return List.of(Numbered.LOG, Numbered.TABLE, Numbered.BLOB);
  }

  private static long checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return crc.getValue();
  }
}
