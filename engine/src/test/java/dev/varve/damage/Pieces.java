package dev.varve.damage;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.varve.internal.io.Checksums;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Splits files into frames or records, and forges their checksums, apart from the engine's code.
 */
final class Pieces {
  static final int FILE_HEADER_BYTES = 24;
  static final int DATA_FRAME = 1;
  static final int INDEX_FRAME = 2;
  static final int CHUNK_FRAME = 4;
  static final int PADDING_FRAME = 6;
  private static final int SALT_OFFSET = 12;
  static final int FRAME_HEADER_BYTES = 12;
  private static final int RECORD_HEADER_BYTES = 16;
  private static final int RECORD_OVERHEAD_BYTES = 20;

  /** A frame of a table or blob file, or a record of a log or manifest. */
  record Piece(int offset, int length) {
    int end() {
      return offset + length;
    }
  }

  private final ByteBuffer file;
  private final boolean isFramed;

  Pieces(Path path, byte[] content) {
    file = ByteBuffer.wrap(content).order(LITTLE_ENDIAN);
    isFramed = hasFrames(path);
  }

  /** Whether a file is a table or a blob file. */
  static boolean hasFrames(Path file) {
    return file.toString().endsWith(".table") || file.toString().endsWith(".blob");
  }

  /** The pieces, up to the first whose length does not fit. */
  List<Piece> all() {
    List<Piece> pieces = new ArrayList<>();
    for (int at = FILE_HEADER_BYTES; at + FRAME_HEADER_BYTES <= file.limit(); ) {
      long length =
          isFramed
              ? FRAME_HEADER_BYTES + (file.getInt(at + 4) & 0xffffff)
              : RECORD_OVERHEAD_BYTES + Integer.toUnsignedLong(file.getInt(at));
      if (at + length > file.limit() || file.getLong(at) == 0) {
        break;
      }
      pieces.add(new Piece(at, (int) length));
      at = pieces.getLast().end();
    }
    return pieces;
  }

  List<Piece> frames(int type) {
    return all().stream().filter(it -> file.get(it.offset() + 11) == type).toList();
  }

  /** The stored bytes of the first frame of a type. */
  byte[] frameBody(int type) {
    Piece frame = frames(type).getFirst();
    return Arrays.copyOfRange(file.array(), frame.offset() + FRAME_HEADER_BYTES, frame.end());
  }

  byte[] recordBody(int index) {
    Piece record = all().get(index);
    return Arrays.copyOfRange(
        file.array(), record.offset() + RECORD_HEADER_BYTES, record.end() - 4);
  }

  /** Makes every checksum right for whatever the file now holds. */
  byte[] forged() {
    if (file.limit() >= FILE_HEADER_BYTES) {
      file.putInt(FILE_HEADER_BYTES - 4, crc(0, FILE_HEADER_BYTES - 4));
      all().forEach(piece -> forge(piece.offset(), piece.end(), file.getLong(SALT_OFFSET)));
    }
    return file.array();
  }

  private void forge(int at, int end, long salt) {
    if (isFramed) {
      file.putInt(at, Checksums.bind(crc(at + 4, end), salt, at));
    } else {
      long place = Checksums.mix(salt + at + ((long) file.getInt(at) << 32));
      file.putInt(at + 12, (int) Checksums.mix(place ^ file.getLong(at + 4)));
      file.putInt(end - 4, Checksums.bind(crc(at + RECORD_HEADER_BYTES, end - 4), salt, at));
    }
  }

  private int crc(int from, int to) {
    CRC32C crc = new CRC32C();
    crc.update(file.array(), from, to - from);
    return (int) crc.getValue();
  }
}
