package dev.varve.testing.fs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.io.Allocator;
import dev.varve.io.Memory;
import dev.varve.io.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The platform's allocator, with poison, accounts and injected failures. Thread-safe. */
public final class CheckedAllocator implements Allocator {
  /** Fills new slabs. */
  public static final byte FRESH = (byte) 0xA5;

  /** Fills recycled ranges. */
  public static final byte RECYCLED = (byte) 0xCB;

  /** Fills freed slabs, which stay readable for a while. */
  public static final byte FREED = (byte) 0xDE;

  /** The size of each live slab, by address. */
  private final NavigableMap<Long, Long> live = new TreeMap<>();

  private final List<String> misuses = new ArrayList<>();
  private long allocationCount;
  private long liveBytes;
  private long peakBytes;
  private long firstFailure = -1;
  private long lastFailure = -1;

  @Override
  public synchronized long allocate(long bytes) {
    long index = allocationCount++;
    if (firstFailure <= index && index <= lastFailure) {
      throw new OutOfMemoryError("Injected failure of allocation " + index);
    }
    long address = Platform.allocator().allocate(bytes);
    Memory.fill(address, bytes, FRESH);
    live.put(address, bytes);
    liveBytes += bytes;
    peakBytes = Math.max(peakBytes, liveBytes);
    return address;
  }

  @Override
  public synchronized void free(long address, long bytes) {
    if (!live.remove(address, bytes)) {
      throw misuse("Freed %d bytes at 0x%x, which is not a live slab".formatted(bytes, address));
    }
    liveBytes -= bytes;
    Memory.fill(address, bytes, FREED);
    Quarantine.add(this, address, bytes);
  }

  @Override
  public synchronized void recycle(long address, long bytes) {
    Map.Entry<Long, Long> slab = live.floorEntry(address);
    if (slab == null || bytes < 0 || address + bytes > slab.getKey() + slab.getValue()) {
      throw misuse("Recycled %d bytes at 0x%x, outside any live slab".formatted(bytes, address));
    }
    Memory.fill(address, bytes, RECYCLED);
  }

  /** Fails only the allocation with this index. */
  public synchronized void failAt(long index) {
    firstFailure = index;
    lastFailure = index;
  }

  /** Fails the allocation with this index and all after it. */
  public synchronized void failFrom(long index) {
    firstFailure = index;
    lastFailure = Long.MAX_VALUE;
  }

  public void stopFailing() {
    failAt(-1);
  }

  /** The index that the next allocation will have. Failed ones count. */
  public synchronized long allocationCount() {
    return allocationCount;
  }

  public synchronized int liveSlabs() {
    return live.size();
  }

  public synchronized long liveBytes() {
    return liveBytes;
  }

  public synchronized long peakBytes() {
    return peakBytes;
  }

  /** Fails on a leak, a misuse by any thread, or a write to a recently freed slab. */
  public synchronized void assertClean() {
    assertThat(misuses).as("misuses of the allocator").isEmpty();
    assertThat(live.values()).as("sizes of leaked slabs").isEmpty();
    assertThat(Quarantine.anyWritten(this)).as("a slab was written after its free").isFalse();
  }

  private AssertionError misuse(String message) {
    misuses.add(message);
    return new AssertionError(message);
  }
}
