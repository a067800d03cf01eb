package dev.varve.internal.memtable;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.entry.RangeDeleteLog;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.memory.PageArena;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.scheduler.Padded;
import dev.varve.internal.version.Edit;
import dev.varve.io.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The writes of one log, for all keyspaces. Sharing it makes every flush atomic across keyspaces,
 * and lets no idle keyspace hold a log back.
 */
public final class Memtable extends Padded implements AutoCloseable {
  /** An entry's header and alignment, and its slot in a half-full leaf. */
  private static final int BYTES_PER_WRITE = MemtableEntry.HEADER_BYTES + 40;

  /**
   * The background periodically estimates what each range delete frees, so their number is bounded.
   */
  private static final int MAX_RANGE_DELETES = 8192;

  /** One tree's hints take at most this part of the buffer, since they bring its flush forward. */
  private static final int HINTS_DIVISOR = 16;

  private volatile long lastSequence;
  private long lastAdded;
  private long earliestExpiry = Expiry.NEVER;

  @SuppressWarnings("UnusedVariable") // See Padded.
  private long p1, p2, p3, p4, p5, p6, p7;

  private final PageArena arena;
  private final PagePool pool;
  private final NodeUndo undo = new NodeUndo();
  private final RecentKeys recent = new RecentKeys();
  private final List<RangeDeleteLog> unpublishedDeletes = new ArrayList<>(0);
  private final long bufferBytes;
  private final long logNumber;
  private final long precedingSequence;
  private volatile NumberMap<EntryTree> trees = NumberMap.empty();
  private volatile @Nullable MemtableFilter filter;

  /**
   * Whether the last memtable was a quarter full. The filter then grows to full size in one step.
   */
  private boolean followsLargeOne;

  private long rangeDeletes;

  /** An empty memtable for the writes after {@code precedingSequence}. It holds no memory yet. */
  public Memtable(PagePool pool, long bufferBytes, long logNumber, long precedingSequence) {
    this.arena = new PageArena(pool);
    this.pool = pool;
    this.bufferBytes = bufferBytes;
    this.logNumber = logNumber;
    this.precedingSequence = precedingSequence;
    this.lastSequence = precedingSequence;
  }

  /** An empty memtable of the same size, for the writes that follow {@code start}. */
  public Memtable next(Edit.Flushed start) {
    Memtable next = new Memtable(pool, bufferBytes, start.firstLog(), start.lastSequence());
    next.followsLargeOne = usedBytes() >= bufferBytes / 4;
    return next;
  }

  /**
   * Adds the current write of a batch. Readers ignore it until it is published. For every eighth
   * version in a long chain it returns the number of older versions of the key, and otherwise 0.
   */
  public long add(BatchReader write) {
    if (write.kind() == Kind.DELETE_RANGE) {
      deleteRange(write.keyspace(), new RangeDelete(write.range(), write.sequence()));
      return 0;
    }
    lastAdded = write.sequence();
    EntryTree tree = treeFor(write.keyspace());
    MemtableFilter keys = filter;
    long hash = KeyHash.of(write.key());
    keys = keys == null || keys.isOutgrown() ? growFilter() : keys;
    recent.add(write.sequence(), hash);
    earliestExpiry = Math.min(earliestExpiry, write.expiresAt());
    long keysBefore = tree.keys();
    long versions =
        tree.insert(write.key(), hash, MemtableEntry.create(arena, write), keys.word(hash));
    if (tree.keys() != keysBefore) {
      keys.add(hash);
    }
    return versions;
  }

  /** As {@link #add}. */
  public void deleteRange(int keyspace, RangeDelete delete) {
    lastAdded = delete.sequence();
    RangeDeleteLog log = treeFor(keyspace).openRangeDeletes();
    if (!log.hasUnpublished()) {
      unpublishedDeletes.add(log);
    }
    log.add(delete);
    rangeDeletes++;
  }

  /** Whether a batch has failed half way. Publishing a later write would then show its remains. */
  public boolean hasUnpublished() {
    return lastAdded > lastSequence;
  }

  /** Makes the writes up to a sequence number visible, all at once. */
  public void publish(long sequence) {
    while (!unpublishedDeletes.isEmpty()) {
      unpublishedDeletes.removeLast().publish();
    }
    lastSequence = sequence;
  }

  /** The last published write. Entries above it belong to a batch in progress, or a failed one. */
  public long lastSequence() {
    return lastSequence;
  }

  public long logNumber() {
    return logNumber;
  }

  public boolean isEmpty() {
    return lastSequence == precedingSequence;
  }

  public @Nullable EntryTree tree(int keyspace) {
    return trees.get(keyspace);
  }

  /** The ids of the keyspaces that it has writes for, in order. */
  public List<Long> keyspaces() {
    return trees.numbers();
  }

  public int keyspaceCount() {
    return trees.size();
  }

  /** False if no keyspace has a key with this hash. */
  public boolean mayContain(long hash) {
    MemtableFilter keys = filter;
    return keys != null && keys.mayContain(hash);
  }

  /** Starts to load what {@link #mayContain} reads. The caller must use the result. */
  public long touch(long hash) {
    MemtableFilter keys = filter;
    return keys == null ? 0 : Memory.getLong(keys.word(hash));
  }

  /**
   * False if no write after a sequence number has changed a key with one of these hashes. Without
   * the write lock the answer is only a hint.
   */
  public boolean mayHaveChanged(long since, long[] hashes) {
    return recent.mayInclude(since, lastSequence, hashes);
  }

  public boolean isFull() {
    return usedBytes() >= bufferBytes || isFullOfRangeDeletes();
  }

  public boolean isFullOfRangeDeletes() {
    return rangeDeletes >= MAX_RANGE_DELETES;
  }

  /** Whether a flush could free any space. The clock is read only if some entry expires. */
  public boolean hasGarbage(LongSupplier now) {
    return rangeDeletes > 0
        || trees.values().stream().anyMatch(tree -> tree.deletes() > 0)
        || (earliestExpiry != Expiry.NEVER && earliestExpiry <= now.getAsLong());
  }

  public long usedBytes() {
    return arena.usedBytes();
  }

  /** The memory that it has taken from the budget. */
  public long heldBytes() {
    return arena.heldBytes();
  }

  /** About how many bytes a batch will use. */
  public static long bytesFor(WriteBatch batch) {
    return batch.userBytes()
        + (long) (batch.count() - batch.rangeDeletes()) * BYTES_PER_WRITE
        + (long) batch.rangeDeletes() * RangeDeleteLog.BYTES_PER_DELETE;
  }

  /** About how much more memory it will hold once it uses so many more bytes. */
  public long growthFor(long bytes) {
    return arena.growthFor(bytes);
  }

  /** Frees the memory. No reader may be left. */
  @Override
  public void close() {
    arena.close();
  }

  /** Readers go on using the old filter, which has every key that they can see. */
  private MemtableFilter growFilter() {
    MemtableFilter old = filter;
    int outgrownWords = old == null ? 0 : followsLargeOne ? Integer.MAX_VALUE : old.words();
    MemtableFilter larger = new MemtableFilter(arena, bufferBytes, outgrownWords);
    MemtableCursor keys = new MemtableCursor();
    for (EntryTree tree : trees.values()) {
      for (boolean onKey = keys.open(tree).seek(Key.START); onKey; onKey = keys.next()) {
        larger.add(KeyHash.of(keys.key()));
      }
    }
    filter = larger;
    return larger;
  }

  private EntryTree treeFor(int keyspace) {
    EntryTree tree = trees.get(keyspace);
    if (tree == null) {
      tree = new EntryTree(arena, undo, bufferBytes / HINTS_DIVISOR);
      trees = trees.with(keyspace, tree);
    }
    return tree;
  }
}
