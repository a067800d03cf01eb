package dev.varve.internal.table;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.block.Block;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.io.ReadGroup;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.Scratch;
import org.jspecify.annotations.Nullable;

/**
 * Reads concurrently the data blocks that a batch of keys is likely to need. Reusable.
 *
 * <p>The blocks stay in a read buffer, as they are in the file. Each is checked and cached only
 * when a search asks for it, so the cache need not hold the batch. A <em>round</em> of reads ends
 * when the buffer or the ring is full. A wrong guess costs a read and changes no result. A block
 * that was not foreseen or did not arrive whole is read with {@code pread}, as long and separated
 * values are.
 */
public final class BatchPrefetch {
  /** What a run is expected to say of a key. */
  public enum Guess {
    /** The search will end in this run, or the block is needed to tell whether it does. */
    ENDS_HERE,
    LOOK_FURTHER,
    /** The block could not be added to the round. */
    NO_ROOM
  }

  private final TableContext context;
  private final BlockCache cache;
  private final Runnable onMiss;
  private final Block index = new Block();
  private final Block data = new Block();
  private @Nullable ReadGroup group;

  /** {@code onMiss} runs whenever a search lacks a block, and may start a round. */
  public BatchPrefetch(TableContext context, Runnable onMiss) {
    this.context = context;
    this.cache = context.cache();
    this.onMiss = onMiss;
  }

  /** Drops the blocks of the last round. Returns false if reads cannot be concurrent just now. */
  public boolean beginRound() {
    if (group != null) {
      group.clear();
      return true;
    }
    group = context.readGroups().tryTake();
    return group != null;
  }

  /**
   * Adds to the round the block in which a run may have a key, unless that block or the key's row
   * is cached.
   */
  public Guess want(TableRun run, Key key, long hash, CachedRow row) {
    int number = run.tableOf(key);
    if (number == run.size() || key.isBefore(run.table(number).info().range().start())) {
      return Guess.LOOK_FURTHER;
    }
    Table table = run.table(number);
    if (row.isFrom(table)) {
      return Guess.ENDS_HERE;
    }
    int partition = table.index().partitionOf(key);
    return partition < table.index().partitions() && table.index().mayContain(partition, hash)
        ? want(table, partition, key)
        : Guess.LOOK_FURTHER;
  }

  public void awaitRound() {
    context.counters().concurrentReads.add(group().finish());
  }

  /** Gives back all that the rounds have held. */
  public void release() {
    ReadGroup held = group;
    if (held != null) {
      context.readGroups().release(held);
      group = null;
    }
  }

  /** Where an unchecked frame starts in {@link #page}, or {@link ReadGroup#MISSING}. */
  int find(FrameReader frames, long offset, int length) {
    onMiss.run();
    return group == null ? ReadGroup.MISSING : frames.findIn(group, offset, length);
  }

  ReadGroup group() {
    return requireNonNull(group);
  }

  Scratch page() {
    return group().page();
  }

  private Guess want(Table table, int partition, Key key) {
    long indexReference = table.index().openIndex(partition, index);
    int found = index.search(key);
    int row = Math.min(found >= 0 ? found : ~found, index.rows() - 1);
    long reference = TableIndex.blockReference(index, row);
    long offset = TableIndex.blockOffset(index, row);
    int length = TableIndex.blockLength(index, row);
    if (!cache.holds(indexReference)) {
      return Guess.ENDS_HERE;
    }
    if (cache.holds(reference)) {
      return endsIn(reference, key) ? Guess.ENDS_HERE : Guess.LOOK_FURTHER;
    }
    return table.frames().addTo(group(), offset, length) ? Guess.ENDS_HERE : Guess.NO_ROOM;
  }

  /** Whether a cached block has the key, and not as an operand. An eviction may make this wrong. */
  private boolean endsIn(long reference, Key key) {
    data.open(cache.address(reference));
    int row = cache.holds(reference) ? data.search(key) : -1;
    return row >= 0 && (data.tag(row) & Kind.MASK) != Kind.MERGE;
  }
}
