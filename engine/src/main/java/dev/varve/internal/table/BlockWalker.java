package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.block.Block;
import dev.varve.internal.entry.Key;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.TableList;
import dev.varve.io.Memory;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A position among the data blocks of a run: a table, a partition of it, and a row of that
 * partition's index. It pins nothing, so its user checks {@link #isIntact} after each read.
 */
final class BlockWalker {

  /**
   * After this many steps in one direction, a miss also loads as many blocks as have been passed.
   */
  private static final int MIN_SCAN_STRIDE = 2;

  private static final int MAX_STRIDE = 256;

  /** The current data block. */
  final Block data = new Block();

  /** What the current table adds to the sequence numbers in its blocks. */
  long sequenceShift;

  // Set by isMissing: where the block's frame lies, and the stale reference that the index has for
  // it.
  long missingOffset;
  int missingLength;
  long missingReference;

  final TableContext context;
  private final BlockCache cache;
  private final Counters counters;
  private final @Nullable CompactionReadahead readahead;
  private final @Nullable BatchPrefetch prefetch;
  private final Block index = new Block();
  private TableRun run = TableRun.EMPTY;
  private int tableNumber;
  private int partition;
  private int indexRow;
  private long indexReference;
  private long dataReference;

  /** The steps in one direction since the last search: negative if they went back. */
  private int stride;

  /** How many blocks the last read of a scan has loaded, and how many of them are yet to come. */
  private int loadedAhead;

  private int unreadAhead;

  BlockWalker(
      TableContext context,
      @Nullable CompactionReadahead readahead,
      @Nullable BatchPrefetch prefetch) {
    this.context = context;
    this.cache = context.cache();
    this.counters = context.counters();
    this.readahead = readahead;
    this.prefetch = prefetch;
  }

  @SuppressWarnings("ReferenceEquality")
  void open(TableRun newRun) {
    if (run != newRun) { // Storing a reference costs a GC barrier.
      run = newRun;
    }
  }

  Table table() {
    return run.table(tableNumber);
  }

  /** Moves to the table whose range has the key, and returns it if there is one. */
  @Nullable Table findTable(Key key) {
    int found = run.find(key);
    tableNumber = found >= 0 ? found : ~found;
    return found >= 0 ? table() : null;
  }

  Table moveToTable(int number) {
    tableNumber = number;
    return table();
  }

  /** Moves to the only block of a partition that can hold the key, without opening it. */
  void findBlockIn(int keysPartition, Key key) {
    partition = keysPartition;
    locate(key);
  }

  /**
   * Moves to the only block of the table that can hold the key, without opening it. Returns false
   * if the filter rules the key out.
   */
  boolean findBlock(Table table, Key key, long hash) {
    TableIndex tableIndex = table.index();
    partition = tableIndex.partitionOf(key);
    if (partition == tableIndex.partitions() || !tableIndex.mayContain(partition, hash)) {

      return false;
    }
    locate(key);
    return true;
  }

  /** The same whatever the filter says. */
  boolean findBlock(Key key) {
    partition = table().index().partitionOf(key);
    if (partition == table().index().partitions()) {
      return false;
    }
    locate(key);
    return true;
  }

  /** Whether a key would be in the current block. An eviction may make this wrong. */
  boolean spans(Key key) {
    int found = index.search(key);
    return (found >= 0 ? found : ~found) == indexRow;
  }

  /**
   * Whether the block that many steps away is in this partition and is not cached. If so, it sets
   * {@link #missingOffset} and the fields after it.
   */
  boolean isMissing(int steps) {
    int row = indexRow + steps;
    if (row < 0 || row >= index.rows()) {
      return false;
    }
    missingReference = TableIndex.blockReference(index, row);
    if (cache.holds(missingReference)) {
      return false;
    }
    missingOffset = TableIndex.blockOffset(index, row);
    missingLength = TableIndex.blockLength(index, row);
    return cache.holds(indexReference);
  }

  /** Has the index keep a reference for the block so many steps on. */
  void link(int steps, long reference) {
    cache.link(indexReference, TableIndex.slotOffset(index.length(), indexRow + steps), reference);
  }

  /** See {@link ScanReadahead#load}. */
  void loadAhead(int reach) {
    if (reach != 0) {
      var _ = ScanReadahead.load(context, table(), index, indexReference, indexRow, reach, data);
    }
  }

  /** Moves to the first block that may hold the key or a later one. */
  boolean seek(Key key) {
    if (readahead != null && !readahead.followsIndex()) {
      tableNumber = run.tableOf(key);
      return streamFrom(readahead, key);
    }
    for (tableNumber = run.tableOf(key); tableNumber < run.size(); tableNumber++) {
      partition = table().index().partitionOf(key);
      if (partition < table().index().partitions()) {
        return searchIndex(key);
      }
    }
    return false;
  }

  /** Moves to the block in which the keys before {@code limit} end, or to the one after it. */
  boolean seekEnd(Key limit) {
    tableNumber = run.tableOf(limit);
    if (tableNumber == run.size() || !table().info().range().start().isBefore(limit)) {
      partition = 0;
    } else {
      partition = table().index().partitionOf(limit);
      if (partition < table().index().partitions()) {
        return searchIndex(limit);
      }
    }
    stride = 0;
    return previousPartition();
  }

  /** Moves to the block of the sampled row nearest to a byte of the run. Returns the row, or -1. */
  int moveToSample(long totalBytesBefore) {
    TableList.Position place = run.positionOf(totalBytesBefore);
    tableNumber = place.index();
    long sample = table().index().summary().samples().at(place.share());
    partition = RowSamples.partition(sample);
    if (sample < 0 || partition >= table().index().partitions()) {
      return -1;
    }
    moveTo(partition, RowSamples.block(sample));
    return Math.min(RowSamples.row(sample), data.rows() - 1);
  }

  boolean next() {
    if (readahead != null && !readahead.followsIndex()) {
      if (readahead.openNext(table(), data)) {
        return true;
      }
      tableNumber++;
      return streamFrom(readahead, Key.START);
    }
    unreadAhead = stride > 0 ? Math.max(0, unreadAhead - 1) : 0;
    stride = Math.clamp(stride + 1L, 1, MAX_STRIDE);
    if (++indexRow == index.rows()) {
      partition++;
      while (partition == table().index().partitions()) {
        if (++tableNumber == run.size()) {
          return false;
        }
        partition = 0;
      }
      openIndex();
      indexRow = 0;
    }
    openData();
    return true;
  }

  boolean previous() {
    unreadAhead = stride < 0 ? Math.max(0, unreadAhead - 1) : 0;
    stride = Math.clamp(stride - 1L, -MAX_STRIDE, -1);
    if (indexRow == 0) {
      return previousPartition();
    }
    indexRow--;
    openData();
    return true;
  }

  /**
   * Moves to the next block of this table that may hold something after a sequence number, as its
   * index says. Returns false if there is none up to the partition of a key.
   */
  boolean nextNewer(long sequence, Key limit) {
    int last = Math.min(table().index().partitionOf(limit), table().index().partitions() - 1);
    for (int row = indexRow + 1; partition <= last; partition++, row = 0) {
      int found;
      do {
        openIndex();
        found = row;
        while (found < index.rows() && isAtMost(index.sequence(found), sequence)) {
          found++;
        }
      } while (!cache.holds(indexReference));
      if (found < index.rows()) {
        moveTo(partition, found);
        return true;
      }
    }
    return false;
  }

  /**
   * Moves forward or back over the blocks of this table while they pass a test of {@link #data},
   * and returns whether it has moved. It gallops, opening only a logarithmic number of blocks, so
   * all blocks that pass must come before all that fail.
   */
  boolean skipWhile(boolean forward, BooleanSupplier passes) {
    int sign = forward ? 1 : -1;
    int firstPartition = partition;
    int firstRow = indexRow;
    // A partition is judged by its nearest block.
    int partitions =
        gallop(
            forward ? table().index().partitions() - 1 - partition : partition,
            steps -> {
              moveTo(firstPartition + sign * steps, forward ? 0 : Integer.MAX_VALUE);
              return passes.getAsBoolean();
            });
    moveTo(
        firstPartition + sign * partitions,
        partitions == 0 ? firstRow : forward ? 0 : Integer.MAX_VALUE);
    int from = indexRow;
    int rows =
        gallop(
            forward ? index.rows() - 1 - from : from,
            steps -> {
              moveTo(partition, from + sign * steps);
              return passes.getAsBoolean();
            });
    moveTo(partition, from + sign * rows);
    return partitions + rows > 0;
  }

  /** Whether it reads through the cache, and so can take blocks in any order. */
  boolean usesCache() {
    return readahead == null;
  }

  /** Whether what was read from {@link #data} since it was opened is right. */
  boolean isIntact() {
    return readahead != null || cache.holds(dataReference);
  }

  /** Opens the current data block, again if it has been evicted. */
  void openData() {
    while (!tryOpenData()) {
      openIndex();
    }
  }

  /** Reports damage in the current data block. */
  CorruptionException damaged(String problem) {
    int table = Math.clamp(tableNumber, 0, run.size() - 1);
    if (readahead != null) {
      return run.table(table).frames().damaged(readahead.frameOffset(), problem);
    }
    long offset = TableIndex.blockOffset(index, Math.clamp(indexRow, 0, index.rows() - 1));
    return run.table(table).frames().damaged(cache.holds(indexReference) ? offset : 0, problem);
  }

  /**
   * Opens the first block for a key, from the current table on. The index is read only if the key
   * lies inside a table.
   */
  private boolean streamFrom(CompactionReadahead stream, Key key) {
    for (; tableNumber < run.size(); tableNumber++) {
      TableInfo info = table().info();
      sequenceShift = info.sequenceShift();
      long offset =
          info.range().start().isBefore(key) ? table().index().offsetOf(key, info.fileBytes()) : 0;
      if (stream.openFrom(table(), offset, data)) {
        return true;
      }
    }
    return false;
  }

  /** An index has one more than a block's newest sequence number, or 0 if it does not say. */
  private boolean isAtMost(long indexed, long sequence) {
    return indexed != 0 && indexed - 1 + sequenceShift <= sequence;
  }

  private void moveTo(int newPartition, int row) {
    stride = 0;
    partition = newPartition;
    openIndex();
    indexRow = Math.min(row, index.rows() - 1);
    openData();
  }

  /**
   * The largest number of steps that passes, found by doubling and then bisecting. Zero always
   * passes.
   */
  private static int gallop(int maxSteps, IntPredicate passes) {
    int good = 0;
    int bad = maxSteps + 1;
    while (bad - good > 1) {
      int steps = Math.min(2 * good + 1, (good + bad) >>> 1);
      if (passes.test(steps)) {
        good = steps;
      } else {
        bad = steps;
      }
    }
    return good;
  }

  private boolean previousPartition() {
    while (partition == 0) {
      if (--tableNumber < 0) {
        return false;
      }
      partition = table().index().partitions();
    }
    partition--;
    openIndex();
    indexRow = index.rows() - 1;
    openData();
    return true;
  }

  private boolean searchIndex(Key key) {
    locate(key);
    openData();
    return true;
  }

  private void locate(Key key) {
    stride = 0;
    int found;
    do {
      openIndex();
      found = index.search(key);
    } while (!cache.holds(indexReference));
    indexRow = found >= 0 ? found : ~found;
    if (indexRow == index.rows()) {
      throw damaged("an index ends before its partition does");
    }
  }

  private void openIndex() {
    indexReference = table().index().openIndex(partition, index);
    sequenceShift = table().info().sequenceShift();
  }

  /** Returns false if the index block or the data block was evicted meanwhile. */
  private boolean tryOpenData() {
    int slot = TableIndex.slotOffset(index.length(), indexRow);
    long reference = Memory.getLong(index.address() + slot);
    if (!cache.holds(indexReference)) {
      return false;
    }
    if (readahead != null || !cache.holds(reference)) {
      return tryRead(slot, reference);
    }
    counters.cacheHits.increment();
    if (cache.isAging(reference)) {
      reference = cache.promote(reference, BlockCache.Queue.PROTECTED);
      cache.link(indexReference, slot, reference);
    }
    dataReference = reference;
    data.open(cache.address(reference));
    return cache.holds(reference);
  }

  private boolean tryRead(int slot, long evicted) {
    long offset = TableIndex.blockOffset(index, indexRow);
    int length = TableIndex.blockLength(index, indexRow);
    if (!cache.holds(indexReference)) {
      return false;
    }
    if (readahead != null) {
      readahead.open(table(), offset, length, data);
    } else if (Math.abs(stride) < MIN_SCAN_STRIDE || !tryScanAhead()) {
      dataReference = table().index().loadData(offset, length, evicted, data, prefetch);
      cache.link(indexReference, slot, dataReference);
    }
    return true;
  }

  /** Returns whether the current block was among those loaded, and is now open. */
  private boolean tryScanAhead() {
    if (unreadAhead > 0) {
      // Blocks were evicted before the scan reached them, as happens in a run that advances slowly.
      // Read ahead less.
      stride = Integer.signum(stride) * Math.max(1, (loadedAhead - unreadAhead) / 2);
    }
    loadedAhead =
        ScanReadahead.load(context, table(), index, indexReference, indexRow, stride, data);
    unreadAhead = loadedAhead;
    long reference = TableIndex.blockReference(index, indexRow);
    if (!cache.holds(indexReference) || !cache.holds(reference)) {
      return false;
    }
    dataReference = reference;
    data.open(cache.address(reference));
    return cache.holds(reference);
  }
}
