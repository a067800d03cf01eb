package dev.varve.io;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sparse file on the heap. It is its own descriptor, and lasts while anything refers to it. */
final class MemoryFile implements OpenFile {
  /** Small, since an empty store has several files of a few bytes. */
  private static final int CHUNK_BYTES = 8 << 10;

  /**
   * A separate object, so that holding the identity does not keep a deleted file's content alive.
   */
  final Object identity = new Object();

  /** Null, or missing at the end, where nothing has been written. */
  private final List<byte @Nullable []> chunks = new ArrayList<>();

  private long size;

  @Override
  public synchronized int read(long position, long address, int length) {
    Ranges.checkTransfer(position, length);
    int total = Math.clamp(size - position, 0, length);
    for (int done = 0, count; done < total; done += count) {
      int index = Math.toIntExact((position + done) / CHUNK_BYTES);
      int offset = (int) ((position + done) % CHUNK_BYTES);
      count = Math.min(total - done, CHUNK_BYTES - offset);
      byte[] chunk = index < chunks.size() ? chunks.get(index) : null;
      if (chunk == null) {
        Memory.fill(address + done, count, (byte) 0);
      } else {
        Memory.copy(chunk, offset, address + done, count);
      }
    }
    return total;
  }

  @Override
  public synchronized int write(long position, long address, int length) {
    Ranges.checkTransfer(position, length);
    for (int done = 0, count; done < length; done += count) {
      int offset = (int) ((position + done) % CHUNK_BYTES);
      count = Math.min(length - done, CHUNK_BYTES - offset);
      Memory.copy(address + done, chunkAt(position + done), offset, count);
    }
    allocate(position, length);
    return length;
  }

  @Override
  public synchronized long size() {
    return size;
  }

  @Override
  public synchronized void allocate(long position, long length) {
    size = length == 0 ? size : Math.max(size, position + length);
  }

  @Override
  public synchronized void truncate(long newSize) {
    int kept = Math.toIntExact(Math.ceilDiv(newSize, CHUNK_BYTES));
    if (kept <= chunks.size()) {
      chunks.subList(kept, chunks.size()).clear();
      int offset = (int) (newSize % CHUNK_BYTES);
      if (offset != 0) {
        Arrays.fill(chunkAt(newSize), offset, CHUNK_BYTES, (byte) 0);
      }
    }
    size = newSize;
  }

  @Override
  public void sync() {}

  @Override
  public void advise(Advice advice) {}

  @Override
  public boolean isDirect() {
    return false;
  }

  @Override
  public boolean isOnDevice() {
    return false;
  }

  @Override
  public int alignment() {
    return 1;
  }

  @Override
  public @Nullable Mapping map() {
    return null;
  }

  @Override
  public void close() {}

  private byte[] chunkAt(long position) {
    int index = Math.toIntExact(position / CHUNK_BYTES);
    while (chunks.size() <= index) {
      chunks.add(null);
    }
    byte[] chunk = chunks.get(index);
    if (chunk == null) {
      chunk = new byte[CHUNK_BYTES];
      chunks.set(index, chunk);
    }
    return chunk;
  }
}
