package dev.varve.internal.memory;

import dev.varve.io.Memory;
import java.lang.ref.ReferenceQueue;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** 256 KiB of off-heap memory with one owner at a time. Only a {@link Scratch} may be smaller. */
public sealed class Page permits Scratch {
  public static final int BYTES = 256 << 10;

  /** What may hold data. Keys and columns are read eight bytes at a time, past their end. */
  public static final int USABLE_BYTES = BYTES - 64;

  /** The index of a page that lies outside the budget. */
  static final int OVERDRAFT = -1;

  private final long address;
  private final int index;
  private final ByteBuffer buffer;
  private final ByteBuffer checksumWindow;
  private final CRC32C crc = new CRC32C();

  // Guarded by the pool.
  final PagePool.Lease lease;
  @Nullable Page nextFree;

  Page(long address, int index, ReferenceQueue<Page> lost) {
    this.address = address;
    this.index = index;
    this.lease = new PagePool.Lease(this, address, index, lost);
    this.buffer = Memory.asBuffer(address, BYTES);
    this.checksumWindow = buffer.duplicate();
  }

  /** A part of another page. */
  Page(Page whole, int offset, int bytes) {
    this.address = whole.address + offset;
    this.index = whole.index;
    this.lease = whole.lease;
    this.buffer = Memory.asBuffer(address, bytes);
    this.checksumWindow = buffer.duplicate();
  }

  public int bytes() {
    return buffer.capacity();
  }

  public long address() {
    return address;
  }

  /** The page's place in its pool, below {@link PagePool#capacity()}. */
  public int index() {
    return index;
  }

  /** The whole page, for codecs. Threads share it, so its position and limit must not move. */
  public ByteBuffer buffer() {
    return buffer;
  }

  /** The CRC32C of a range. Only for the page's owner. */
  public int crc32c(int offset, int length) {
    crc.reset();
    crc.update(checksumWindow.limit(offset + length).position(offset));
    return (int) crc.getValue();
  }
}
