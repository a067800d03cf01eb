package dev.varve.internal.memory;

import dev.varve.io.Memory;
import java.lang.ref.ReferenceQueue;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** 256 KiB of off-heap memory with one owner at a time. */
public final class Page {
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

  /**
   * Whoever has the page as scratch clears this before releasing it. If that call then fails on a
   * full stack, the pool takes the page back all the same.
   */
  public volatile boolean isScratchInUse;

  /** The reference of the cached block that is being decoded from this scratch page, or 0. */
  public volatile long decodesInto;

  // Guarded by the pool.
  final PagePool.Lease lease;
  @Nullable Page nextFree;
  int scratchSlot = -1;

  Page(long address, int index, ReferenceQueue<Page> lost) {
    this.address = address;
    this.index = index;
    this.lease = new PagePool.Lease(this, address, index, lost);
    this.buffer = Memory.asBuffer(address, BYTES);
    this.checksumWindow = buffer.duplicate();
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
    update(crc, offset, length);
    return (int) crc.getValue();
  }

  /** Adds a range to a running checksum. Only for the page's owner. */
  public void update(CRC32C checksum, int offset, int length) {
    checksum.update(checksumWindow.limit(offset + length).position(offset));
  }
}
