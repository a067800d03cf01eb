package dev.varve.internal.table;

import dev.varve.internal.block.Block;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.io.ReadGroup;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.Scratch;
import dev.varve.internal.stats.Tally;
import org.jspecify.annotations.Nullable;

/**
 * Finds one key in the runs of a keyspace. Reusable.
 *
 * <p>While the data fits in the cache, a miss caches its block. Otherwise most of a block would be
 * cold neighbours, so the block is searched in the read buffer and only the row is cached. The
 * block is still cached in these cases:
 *
 * <ul>
 *   <li>The row is an operand, is above 2 KiB, or is too new for the reader's snapshot.
 *   <li>Recent gets have gone on to neighbouring keys.
 *   <li>The block has been {@linkplain BlockCache#missedAgain missed} three times in quick
 *       succession.
 *   <li>The row alone would take n times its share of the block, and the data is less than n times
 *       the size of the cache.
 * </ul>
 */
public final class RowFinder {
  /** A frame seldom grows more than this. One that does is decoded into the cache. */
  private static final int USUAL_RATIO = 4;

  /** More than one, since each other run may miss a block between two gets of neighbouring keys. */
  private static final int NEARBY_CREDIT = 4;

  private final TableContext context;
  private final BlockCache cache;
  private final @Nullable BatchPrefetch prefetch;
  private final Tally.Share rejections;
  private final FilterProbes filters;
  private final BlockWalker blocks;
  private final RunCursor cursor;
  private final CachedRow row;
  private final Block uncached = new Block();

  // The block that was last missed, and its reference if it was cached.
  private long lastTable;
  private long lastOffset;
  private long lastReference;

  /** For how many more misses the gets are assumed to be visiting neighbouring keys. */
  private int nearbyCredit;

  /** With {@code prefetch}, that is asked first for the blocks that the cache lacks. */
  public RowFinder(TableContext context, @Nullable BatchPrefetch prefetch, Tally.Share rejections) {
    this.context = context;
    this.rejections = rejections;
    this.prefetch = prefetch;
    cache = context.cache();
    filters = new FilterProbes(cache);
    blocks = new BlockWalker(context, null, prefetch);
    cursor = new RunCursor(blocks);
    row = new CachedRow(cache);
  }

  /**
   * Starts to load a key's lines of the filters and of the row cache. The caller must use the
   * result. Each search begins with this or with {@link #fetchNothing}.
   */
  public long fetch(TableRun[] runs, long keyspace, Key key, long hash) {
    filters.locate(runs, key, hash);
    return filters.touch() + row.touch(keyspace, hash);
  }

  public void fetchNothing() {
    filters.clear();
  }

  /**
   * Returns a key's newest version in a set of runs, if that is cached and not above {@code
   * ceiling}. Nothing in those runs then hides it.
   */
  public @Nullable Entry begin(long keyspace, Key key, long hash, long runs, long ceiling) {
    return row.recall(keyspace, key, hash) && row.isNewestIn(runs) && row.sequence() <= ceiling
        ? hit(runs)
        : null;
  }

  /**
   * The newest version of the key in one run: a {@link CachedRow} if that is no operand and not
   * above {@code ceiling}, or else a {@link RunCursor} that has no key.
   *
   * @param age the run's place among those of its keyspace
   * @param runs the set of runs in which nothing lies over it, or {@link CachedRow#NO_RUNS}
   */
  public @Nullable Entry find(TableRun run, int age, Key key, long hash, long runs, long ceiling) {
    if (filters.rulesOut(age, hash)) {
      rejections.increment();
      return null;
    }
    boolean hasPassed = filters.hasPassed(age);
    blocks.open(run);
    Table table = hasPassed ? blocks.moveToTable(filters.table(age)) : blocks.findTable(key);
    if (table == null) {
      return null;
    }
    if (row.isFrom(table) && row.sequence() <= ceiling) {
      return hit(runs);
    }
    if (hasPassed) {
      blocks.findBlockIn(filters.partition(age), key);
    } else if (!blocks.findBlock(table, key, hash)) {
      rejections.increment();
      return null;
    }
    Entry newest = cache.isCrowded() && isMissing() ? load(key, runs, ceiling) : cursor;
    if (newest instanceof RunCursor) {

      newest = cursor.findInBlock(key) ? cursor : null;
    }
    if (newest == null) {
      context.counters().filterFalsePositives.increment();
    }
    return newest;
  }

  private boolean isMissing() {
    boolean isMissing = blocks.isMissing(0);
    if (!isMissing && blocks.missingReference == lastReference) {
      nearbyCredit = NEARBY_CREDIT;
    }
    return isMissing;
  }

  private Entry hit(long runs) {
    context.counters().cacheHits.increment();
    row.use(runs);
    return row;
  }

  /** Reads the current block. Returns the cursor if that is to search it in the cache. */
  private @Nullable Entry load(Key key, long runs, long ceiling) {
    Table table = blocks.table();
    TableIndex index = table.index();
    long offset = blocks.missingOffset;
    int length = blocks.missingLength;
    int at = prefetch == null ? ReadGroup.MISSING : prefetch.find(table.frames(), offset, length);
    int rawBytes = Math.min(index.summary().maxBlockBytes(), USUAL_RATIO * length);
    Scratch buffer = context.pool().takeScratch(FrameReader.bufferBytes(length + rawBytes));
    try {
      Scratch source = buffer;
      if (prefetch != null && at != ReadGroup.MISSING) {
        source = prefetch.page();
      } else {
        at = table.frames().read(offset, Math.min(length, Frame.MAX_BYTES), buffer);
      }
      index.checkData(source, at, offset, length);
      if (!openUncached(table.frames(), source, at, offset, buffer)) {
        blocks.link(0, index.admitChecked(source, at, offset, blocks.missingReference, uncached));
        return cursor;
      }
      return keep(table, key, runs, ceiling, buffer);
    } finally {
      buffer.isInUse = false;
      context.pool().releaseScratch(buffer);
    }
  }

  /** Opens a checked frame in place, or at the end of the buffer. False if it does not fit. */
  @SuppressWarnings("ReferenceEquality")
  private boolean openUncached(FrameReader frames, Page source, int at, long offset, Page buffer) {
    long frame = source.address() + at;
    int rawLength = Frame.rawLength(frame);
    long address = frame + Frame.HEADER_BYTES;
    if (Frame.encoding(frame) != Codecs.NONE
        || Frame.length(frame) != Frame.HEADER_BYTES + rawLength) {
      int to = (buffer.bytes() - (Page.BYTES - Page.USABLE_BYTES) - rawLength) & -Long.BYTES;
      if (to < (source == buffer ? at + Frame.length(frame) : 0)) {
        return false;
      }
      frames.decode(source, at, offset, buffer, to);
      address = buffer.address() + to;
    } else if (at + Frame.length(frame) > source.bytes() - (Page.BYTES - Page.USABLE_BYTES)) {
      return false;
    }
    frames.openChecked(uncached, address, rawLength, offset);
    return true;
  }

  /** Caches the block that has been opened, or the key's row, or nothing if it has none. */
  private @Nullable Entry keep(Table table, Key key, long runs, long ceiling, Scratch buffer) {
    int found = uncached.search(key);
    int rowBytes =
        found < 0 ? uncached.length() / uncached.rows() : CachedRow.bytesFor(key, uncached, found);
    boolean needsBlock =
        found >= 0 && (rowBytes == 0 || uncached.sequence(found) + blocks.sequenceShift > ceiling);
    long offset = blocks.missingOffset;
    boolean isAgain = table.id == lastTable && offset == lastOffset;
    nearbyCredit = isAgain ? NEARBY_CREDIT : Math.max(0, nearbyCredit - 1);
    lastTable = table.id;
    lastOffset = offset;
    lastReference = BlockCache.NONE;
    // A short row, cached alone, takes several times its share of a block. That pays only if the
    // data is as many times larger than the cache.
    boolean isDenser = !cache.isCrowded((double) rowBytes * uncached.rows() / uncached.length());
    long note = cache.missedAgain(blocks.missingReference, rowBytes, uncached.length());
    if (needsBlock || isDenser || nearbyCredit > 0 || note == BlockCache.NONE) {
      BlockCache.Queue queue =
          needsBlock || isDenser
              ? cache.queueAfter(blocks.missingReference)
              : BlockCache.Queue.PROBATION;
      lastReference = cache.add(uncached.address(), uncached.length(), queue, buffer);
      blocks.link(0, lastReference);
      return cursor;
    }
    blocks.link(0, note);
    if (found < 0) {
      return null;
    }
    row.admit(table, key, uncached, found, runs, buffer);
    return row;
  }
}
