package dev.varve.internal.table;

import dev.varve.internal.block.Block;
import dev.varve.internal.block.BloomFilter;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.ReadGroup;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.Scratch;
import dev.varve.internal.version.TableProperties;
import dev.varve.io.Memory;
import dev.varve.options.Tuning;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a table's blocks in the cache, loading those that are not there. Thread-safe.
 *
 * <p>It holds the cache references of index blocks and filters. A cached index block is followed by
 * a slot for the reference of each of its data blocks, so the heap holds nothing per data block.
 */
final class TableIndex {
  private final TableContext context;
  private final BlockCache cache;
  private final FrameReader frames;
  private final Summary summary;
  private final Summary.Partition[] partitions;
  private final PartitionLimits limits;
  private final BlockCache.Queue metadataQueue;
  private final boolean verifiesData;
  private final long metadataBytes;
  private final long dataBytes;

  /** For each partition, its index block and then its filter. */
  private final AtomicLongArray references;

  TableIndex(TableContext context, Tuning tuning, FrameReader frames) {
    this.context = context;
    this.cache = context.cache();
    this.frames = frames;
    summary = frames.readSummary();
    partitions = summary.partitions().toArray(new Summary.Partition[0]);
    limits = summary.limits();
    references = new AtomicLongArray(2 * partitions.length);
    metadataQueue = tuning.pinsMetadata() ? BlockCache.Queue.METADATA : BlockCache.Queue.PROTECTED;
    verifiesData = tuning.verifiesChecksums();
    // Index blocks are taken to double when they are decompressed.
    metadataBytes =
        Stream.of(partitions)
            .mapToLong(
                it -> 2L * it.indexLength() + it.filterLength() + (long) it.blocks() * Long.BYTES)
            .sum();
    // Take the lower of two estimates. The rows' size is too high if keys share long prefixes, and
    // the largest block is too high if one row is long.
    TableProperties properties = summary.info().properties();
    long blocks = Stream.of(partitions).mapToLong(Summary.Partition::blocks).sum();
    dataBytes =
        properties.maxRowBytes() > Limits.MAX_INLINE_VALUE_BYTES || properties.blobs().size() > 0
            ? properties.rowBytes()
            : Math.min(properties.rowBytes(), blocks * summary.maxBlockBytes());
  }

  Summary summary() {
    return summary;
  }

  int partitions() {
    return partitions.length;
  }

  /** The first partition that may hold the key or a later one; past the last if none does. */
  int partitionOf(Key key) {
    return limits.firstAbove(key);
  }

  boolean mayContain(int partition, long hash) {
    int lines = partitions[partition].filterLines();
    if (lines == 0 || summary.filterProbes() == 0) {
      return true;
    }
    while (true) {
      long filter = metadata(2 * partition + 1);
      boolean result =
          BloomFilter.mayContain(cache.address(filter), lines, summary.filterProbes(), hash);
      if (cache.holds(filter)) {
        return result;
      }
    }
  }

  /** The reference of a partition's filter if it is ready for use, and else {@code NONE}. */
  long cachedFilter(int partition) {
    long reference =
        partition < partitions.length ? references.getAcquire(2 * partition + 1) : BlockCache.NONE;
    return isReady(reference) ? reference : BlockCache.NONE;
  }

  /** The address of the line for a hash in such a filter. */
  long lineOf(int partition, long filter, long hash) {
    return BloomFilter.line(cache.address(filter), partitions[partition].filterLines(), hash);
  }

  boolean mayHoldRows(KeyRange range) {
    int prefixBytes = summary.filterPrefixBytes();
    if (prefixBytes == 0 || !range.sharesPrefix(prefixBytes)) {
      return true;
    }
    long hash = KeyHash.ofPrefix(range.start(), prefixBytes);
    int last = Math.min(partitionOf(range.limit()), partitions.length - 1);
    for (int partition = partitionOf(range.start()); partition <= last; partition++) {
      if (mayContain(partition, hash)) {
        return true;
      }
    }
    return false;
  }

  /** Where the block for a key starts; {@code end} if the key is beyond all blocks. */
  long offsetOf(Key key, long end) {
    int partition = partitionOf(key);
    Block index = new Block();
    while (partition < partitions.length) {
      long reference = openIndex(partition, index);
      int found = index.search(key);
      int row = Math.min(found >= 0 ? found : ~found, index.rows() - 1);
      long offset = blockOffset(index, row);
      if (cache.holds(reference)) {
        return Math.clamp(offset, 0, end);
      }
    }
    return end;
  }

  /** Opens a partition's index block, and returns its reference. */
  long openIndex(int partition, Block index) {
    while (true) {
      long reference = metadata(2 * partition);
      index.open(cache.address(reference));
      if (cache.holds(reference)) {
        return reference;
      }
    }
  }

  /** Where the reference of a row's data block is kept, counted from the index block's start. */
  static int slotOffset(int indexLength, int row) {
    return ((indexLength + Long.BYTES - 1) & -Long.BYTES) + row * Long.BYTES;
  }

  static long blockReference(Block index, int row) {
    return Memory.getLong(index.address() + slotOffset(index.length(), row));
  }

  static long blockOffset(Block index, int row) {
    return Frame.pointerOffset(index.address() + index.valueOffset(row));
  }

  static int blockLength(Block index, int row) {
    return Frame.pointerLength(index.address() + index.valueOffset(row));
  }

  /**
   * Loads a data block into the cache, using {@code block} to check it. {@code evicted} is the
   * block's previous reference, which decides the queue that it joins.
   */
  long loadData(
      long offset, int length, long evicted, Block block, @Nullable BatchPrefetch prefetch) {
    if (prefetch != null) {
      int at = prefetch.find(frames, offset, length);
      if (at != ReadGroup.MISSING) {
        return admitData(prefetch.page(), at, offset, length, evicted, block);
      }
    }
    context.counters().cacheMisses.increment();
    return load(offset, length, Frame.DATA, 0, cache.queueAfter(evicted), block);
  }

  /** The same for a frame that has been read into a page, and is not checked yet. */
  long admitData(Scratch page, int at, long offset, int length, long evicted, Block block) {
    checkData(page, at, offset, length);
    return admitChecked(page, at, offset, evicted, block);
  }

  /** Counts a miss, and checks the frame that was read for it. */
  void checkData(Scratch page, int at, long offset, int length) {
    context.counters().cacheMisses.increment();
    frames.check(page, at, Math.min(length, Frame.MAX_BYTES), offset, Frame.DATA, verifiesData);
  }

  long admitChecked(Scratch page, int at, long offset, long evicted, Block block) {
    return admit(page, at, offset, 0, 0, cache.queueAfter(evicted), block);
  }

  /**
   * Tells the cache the size of this table's indexes, filters and data, so that it can plan its
   * shares.
   */
  void announce() {
    cache.expect(metadataBytes, dataBytes);
  }

  /** Undoes {@link #announce}. The two may come in either order. */
  void withdraw() {
    cache.expect(-metadataBytes, -dataBytes);
  }

  private long metadata(int slot) {
    long reference = references.getAcquire(slot);
    return isReady(reference) ? reference : renewMetadata(slot, reference);
  }

  /** Whether an index block or filter needs neither loading nor promoting. */
  private boolean isReady(long reference) {
    return cache.holds(reference) && !cache.isAging(reference);
  }

  private long renewMetadata(int slot, long old) {
    Summary.Partition partition = partitions[slot / 2];
    long reference;
    if (cache.holds(old)) {
      reference = cache.promote(old, metadataQueue);
    } else if (slot % 2 == 0) {
      reference =
          load(
              partition.indexOffset(),
              partition.indexLength(),
              Frame.INDEX,
              partition.blocks(),
              metadataQueue,
              new Block());
    } else {
      reference =
          load(
              partition.filterOffset(),
              partition.filterLength(),
              Frame.FILTER,
              0,
              metadataQueue,
              null);
    }
    references.setRelease(slot, reference);
    return reference;
  }

  private long load(
      long offset, int length, int type, int slots, BlockCache.Queue queue, @Nullable Block block) {
    Scratch scratch = context.pool().takeScratch(FrameReader.bufferBytes(length));
    try {
      int at = frames.readFrame(offset, length, type, scratch, verifiesData || type != Frame.DATA);
      return admit(scratch, at, offset, length, slots, queue, block);
    } finally {
      scratch.isInUse = false;
      context.pool().releaseScratch(scratch);
    }
  }

  /** Decodes a checked frame into the cache. A filter has no {@code block} to check it with. */
  private long admit(
      Scratch page,
      int at,
      long offset,
      int length,
      int slots,
      BlockCache.Queue queue,
      @Nullable Block block) {
    int rawLength = Frame.rawLength(page.address() + at);
    try {
      long reference = cache.reserve(slotOffset(rawLength, slots), queue, page);
      frames.decode(page, at, offset, cache.page(reference), BlockCache.offset(reference));
      long address = cache.address(reference);
      if (block != null) {
        frames.openChecked(block, address, rawLength, offset);
      }
      boolean asSummarised =
          block == null
              ? rawLength == length - Frame.HEADER_BYTES
              : Frame.type(page.address() + at) == Frame.DATA || block.rows() == slots;
      if (!asSummarised) {
        throw frames.damaged(offset, "a block does not match the table's summary");
      }
      for (int row = 0; row < slots; row++) {
        Memory.putLong(address + slotOffset(rawLength, row), BlockCache.NONE);
      }
      return reference;
    } finally {
      page.pin.block = BlockCache.NONE;
    }
  }
}
