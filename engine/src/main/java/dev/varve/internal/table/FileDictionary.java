package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.block.Dictionaries;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;

/**
 * The zstd dictionary of one file, read when a frame first needs it. Thread-safe.
 *
 * <pre>
 * stored bytes: | pointer | a zstd frame without its magic number |
 * pointer:      | offset of the first copy: u32 | distance to the second: u16 |
 * </pre>
 *
 * <p>A file has at most one dictionary, in zstd's own format. Only the data blocks and chunks after
 * it use it. Each such frame starts with a pointer to it, so salvage can read the frame without the
 * summary. The dictionary is stored uncompressed in two frames with 4 KiB of padding between them,
 * so that one bad sector cannot cost all rows of the file.
 */
final class FileDictionary {
  static final int POINTER_BYTES = 6;

  private final TableContext context;
  private final FrameReader frames;
  private final Dictionaries.Holder loaded = new Dictionaries.Holder();

  FileDictionary(TableContext context, FrameReader frames) {
    this.context = context;
    this.frames = frames;
  }

  static void putPointer(long address, long first, long second) {
    Memory.putInt(address, (int) first);
    Memory.putByte(address + Integer.BYTES, (byte) (second - first));
    Memory.putByte(address + Integer.BYTES + 1, (byte) ((second - first) >>> Byte.SIZE));
  }

  /** The dictionary that a pointer names. A file has only one. */
  byte[] get(long pointer) {
    byte[] bytes = loaded.bytes();
    if (bytes == null) {
      long first = Integer.toUnsignedLong(Memory.getInt(pointer));
      try {
        bytes = read(first);
      } catch (CorruptionException reportedForRepair) {
        bytes = read(first + (Memory.getInt(pointer + 2) >>> Short.SIZE));
      }
      context.decompressor().dictionaries.add(loaded, bytes);
    }
    return bytes;
  }

  void close() {
    if (loaded.bytes() != null) {
      context.decompressor().dictionaries.remove(loaded);
    }
  }

  private byte[] read(long offset) {
    Page page = context.pool().take(); // Waiting for a second read buffer could deadlock.
    try {
      int available =
          Math.clamp(frames.fileBytes() - offset, 0, Frame.HEADER_BYTES + Dictionaries.MAX_BYTES);
      int at = frames.readFrame(offset, available, Frame.DICTIONARY, page, true);
      long frame = page.address() + at;
      byte[] bytes = new byte[Frame.length(frame) - Frame.HEADER_BYTES];
      Memory.copy(frame + Frame.HEADER_BYTES, bytes, 0, bytes.length);
      return bytes;
    } finally {
      context.pool().release(page);
    }
  }
}
