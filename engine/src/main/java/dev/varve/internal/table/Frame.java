package dev.varve.internal.table;

import dev.varve.internal.block.Block;
import dev.varve.internal.io.Checksums;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;

/**
 * The envelope of everything that follows the header of a table or blob file.
 *
 * <pre>
 * | checksum: u32 | stored length: u24, encoding: u8 | raw length: u24, type: u8 | stored bytes |
 * </pre>
 *
 * <p>The checksum covers the rest of the frame, the file's salt and the frame's offset. The low six
 * bits of the encoding are the codec: 0 for none, 1 for an LZ4 block and 2 for a zstd frame. A
 * frame has either no codec or that of its file. From version 2, 64 is added if the frame needs the
 * {@link FileDictionary}, and 128 if it holds packed rows.
 */
final class Frame {
  static final int HEADER_BYTES = 12;
  static final int MAX_BYTES = HEADER_BYTES + Block.MAX_BYTES;

  static final int DATA = 1;
  static final int INDEX = 2;
  static final int FILTER = 3;

  /**
   * A piece of a long value or of the summary. Each but the last holds 60 KiB before compression.
   */
  static final int CHUNK = 4;

  /** The last 24 bytes of a table. It holds a pointer to the summary. */
  static final int FOOTER = 5;

  /** Zeros, which align the next block or separate the two copies of a dictionary. */
  static final int PADDING = 6;

  /** See {@link FileDictionary}. */
  static final int DICTIONARY = 7;

  /**
   * A pointer is {@code offset: u64 | length: u32}. The length is that of a whole frame, or for
   * chunks that of their content before compression.
   */
  static final int POINTER_BYTES = 12;

  private static final int STORED = 4;
  private static final int RAW = 8;
  private static final int LENGTH_BITS = 24;
  private static final int LENGTH_MASK = (1 << LENGTH_BITS) - 1;

  private Frame() {}

  /** Writes the header of a frame whose stored bytes are in place. */
  static void seal(
      Page page,
      int at,
      int type,
      int encoding,
      int storedLength,
      int rawLength,
      long salt,
      long offset) {
    long frame = page.address() + at;
    Memory.putInt(frame + STORED, storedLength | encoding << LENGTH_BITS);
    Memory.putInt(frame + RAW, rawLength | type << LENGTH_BITS);
    Memory.putInt(frame, checksum(page, at, salt, offset));
  }

  static boolean checksumMatches(Page page, int at, long salt, long offset) {
    return Memory.getInt(page.address() + at) == checksum(page, at, salt, offset);
  }

  /** The length of the whole frame. */
  static int length(long frame) {
    return HEADER_BYTES + (Memory.getInt(frame + STORED) & LENGTH_MASK);
  }

  static int encoding(long frame) {
    return Memory.getInt(frame + STORED) >>> LENGTH_BITS;
  }

  static int rawLength(long frame) {
    return Memory.getInt(frame + RAW) & LENGTH_MASK;
  }

  static int type(long frame) {
    return Memory.getInt(frame + RAW) >>> LENGTH_BITS;
  }

  static void putPointer(long address, long offset, int length) {
    Memory.putLong(address, offset);
    Memory.putInt(address + Long.BYTES, length);
  }

  static long pointerOffset(long address) {
    return Memory.getLong(address);
  }

  static int pointerLength(long address) {
    return Memory.getInt(address + Long.BYTES);
  }

  private static int checksum(Page page, int at, long salt, long offset) {
    return Checksums.bind(
        page.crc32c(at + STORED, length(page.address() + at) - STORED), salt, offset);
  }
}
