package dev.varve.internal.memory;

import dev.varve.io.Memory;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A hash table of the references of cached rows and values, which have no index block to hold them.
 * It takes up to a twenty-fourth of the budget from the cache, a page at a time.
 *
 * <pre>
 * bucket: | 6 tags: u16 | unused: u32 | 6 references |
 * </pre>
 *
 * <p>It only gives hints: the caller checks that the cache still holds the reference, and that the
 * entry is the one it wants. So nothing is locked or removed, and a race only costs a later miss.
 * An evicted reference stays until its slot is needed, and shows whether a miss follows soon after
 * the eviction.
 */
public final class ReferenceTable {
  /** A slot for each 256 bytes of the budget. Rows of 400 bytes then fill half the slots. */
  private static final int BUDGET_DIVISOR = 24;

  private static final int BUCKET_BYTES = 64;
  private static final int SLOTS = 6;
  private static final int TAGS_PER_WORD = Long.SIZE / Short.SIZE;
  private static final long ONES = 0x0001000100010001L;

  private final BlockCache cache;

  /** The address of each page, or 0 until its first entry. The cache never gets one back. */
  private final AtomicLongArray pages;

  /** While all data fits in the cache there is no page, and a get need not look for one. */
  private volatile boolean isUsed;

  ReferenceTable(BlockCache cache, int budgetPages) {
    this.cache = cache;
    pages = new AtomicLongArray(Math.ceilDiv(budgetPages, BUDGET_DIVISOR));
  }

  /**
   * Mixes a keyspace or store into a hash. That does not affect which page is used, so the pages
   * taken depend only on the data, and a simulation is repeatable.
   */
  public static long within(long owner, long hash) {
    return hash ^ ((owner * 0x9e3779b97f4a7c15L) >>> Integer.SIZE);
  }

  /** The last reference that was put under a hash like this one, or {@link BlockCache#NONE}. */
  public long get(long hash) {
    long page = isUsed ? pages.getAcquire(pageOf(hash)) : 0;
    if (page == 0) {
      return BlockCache.NONE;
    }
    long bucket = page + bucketOffset(hash);
    int slot = slotOf(bucket, hash);
    return slot < SLOTS ? Memory.getLong(slotAddress(bucket, slot)) : BlockCache.NONE;
  }

  /** Loads the bucket of a hash into the processor's cache, with no branch on what it holds. */
  public long touch(long hash) {
    long page = pages.getAcquire(pageOf(hash));
    return page == 0 ? 0 : Memory.getLong(page + bucketOffset(hash));
  }

  /** Publishes an entry that has been filled. It may displace another, or do nothing. */
  public void put(long hash, long reference) {
    long page = pages.getAcquire(pageOf(hash));
    page = page != 0 ? page : addPage(pageOf(hash));
    if (page != 0) {
      long bucket = page + bucketOffset(hash);
      int slot = slotOf(bucket, hash);
      slot = slot < SLOTS ? slot : victimIn(bucket);
      VarHandle.releaseFence();
      Memory.putLong(slotAddress(bucket, slot), reference);
      Memory.putByte(bucket + 2L * slot, (byte) hash);
      Memory.putByte(bucket + 2L * slot + 1, (byte) (hash >>> Byte.SIZE));
    }
  }

  /** The entry that was evicted first, or else the newest, which is most likely on probation. */
  private int victimIn(long bucket) {
    int victim = 0;
    long least = Long.MAX_VALUE;
    for (int slot = 0; slot < SLOTS; slot++) {
      long reference = Memory.getLong(slotAddress(bucket, slot));
      long rank = cache.holds(reference) ? Long.MAX_VALUE - (reference >>> 2) : reference >>> 2;
      victim = rank < least ? slot : victim;
      least = Math.min(least, rank);
    }
    return victim;
  }

  private long addPage(int index) {
    synchronized (cache) {
      Page page = pages.get(index) == 0 ? cache.giveUpPage() : null;
      if (page != null) {
        Memory.fill(page.address(), Page.BYTES, (byte) 0);
        pages.set(index, page.address());
        isUsed = true;
      }
      return pages.get(index);
    }
  }

  private int pageOf(long hash) {
    return (int) (((hash >>> Integer.SIZE) * pages.length()) >>> Integer.SIZE);
  }

  private static int bucketOffset(long hash) {
    return ((int) hash >>> Short.SIZE) * BUCKET_BYTES & (Page.BYTES - 1);
  }

  /** The first slot with the tag of a hash; at least {@link #SLOTS} if there is none. */
  private static int slotOf(long bucket, long hash) {
    int first = placeOf(Memory.getLong(bucket), hash);
    int second = placeOf(Memory.getLong(bucket + Long.BYTES), hash);
    return first + (first == TAGS_PER_WORD ? second : 0);
  }

  /** The first of four tags that is that of a hash, or 4. */
  private static int placeOf(long tags, long hash) {
    long differences = tags ^ ((hash & 0xffff) * ONES);
    long zeros = (differences - ONES) & ~differences & (ONES << (Short.SIZE - 1));
    return Long.numberOfTrailingZeros(zeros) / Short.SIZE;
  }

  private static long slotAddress(long bucket, int slot) {
    return bucket + (slot + 2L) * Long.BYTES;
  }
}
