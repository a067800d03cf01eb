package dev.varve.internal.read;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.BatchPrefetch;
import dev.varve.internal.table.BatchPrefetch.Guess;
import dev.varve.internal.table.CachedRow;
import dev.varve.internal.table.TableRun;
import dev.varve.options.ReadMode;
import org.jspecify.annotations.Nullable;

/**
 * Looks ahead in a batched get. The keys are searched in order, exactly like single gets. Only when
 * one misses the cache does this find the blocks that later keys need, and read them together with
 * the missing one.
 */
final class BatchLookahead implements AutoCloseable {
  private static final byte[][] NO_KEYS = {};

  final BatchPrefetch prefetch;

  private final boolean readsMappings;
  private final Key key = new Key();
  private final MemtableCursor inMemory = new MemtableCursor();
  private final CachedRow cached;
  private byte[][] keys = NO_KEYS;
  private @Nullable ReadView view;
  private @Nullable LiveKeyspace keyspace;
  private int current;

  /** Stays true if an {@code Error} has interrupted {@link #close}. */
  boolean isOpen;

  /** The first key that no round has covered. */
  private int frontier;

  BatchLookahead(ReadContext context) {
    prefetch = new BatchPrefetch(context.tables(), this::onMiss);
    cached = new CachedRow(context.tables().cache());
    readsMappings = context.readMode() == ReadMode.MAPPED;
  }

  /** Starts a batch, which lasts until {@link #close}. */
  BatchLookahead open(byte[][] batch, ReadView batchView, LiveKeyspace batchKeyspace) {
    isOpen = true;
    keys = batch;
    view = batchView;
    keyspace = batchKeyspace;
    frontier = readsMappings ? batch.length : 0;
    return this;
  }

  /** Returns the key that is to be searched next. */
  byte[] moveTo(int index) {
    current = index;
    return keys[index];
  }

  @Override
  public void close() {
    keys = NO_KEYS;
    view = null;
    keyspace = null;
    prefetch.release();
    isOpen = false;
  }

  private void onMiss() {
    if (view == null || keyspace == null || current < frontier || current == keys.length - 1) {
      return;
    }
    if (prefetch.beginRound()) {
      int next = current;
      while (next < keys.length && cover(keys[next], view, keyspace)) {
        next++;
      }
      frontier = Math.max(next, current + 1);
      prefetch.awaitRound();
    }
  }

  /** Returns false if the round must end before this key. */
  private boolean cover(byte @Nullable [] bytes, ReadView in, LiveKeyspace of) {
    if (bytes == null || bytes.length > Limits.MAX_KEY_BYTES) {
      return false; // It is refused when its turn comes.
    }
    key.set(bytes, 0, bytes.length);
    long hash = KeyHash.of(key);
    try {
      return endsInMemory(hash, in, of) || guess(hash, of, in.tables().runs(of)) != Guess.NO_ROOM;
    } catch (StoreException e) {
      return false; // If the key really needs that table, its search fails too.
    }
  }

  private boolean endsInMemory(long hash, ReadView in, LiveKeyspace of) {
    for (int age = 0; age < in.memtableCount(); age++) {
      Memtable memtable = in.memtable(age);
      EntryTree tree = memtable.mayContain(hash) ? memtable.tree(of.id()) : null;
      if (tree != null && inMemory.open(tree).find(key) && inMemory.kind() != Kind.MERGE) {
        return true;
      }
    }
    return false;
  }

  private Guess guess(long hash, LiveKeyspace of, TableRun[] runs) {
    cached.recall(of.history(), key, hash);
    Guess guess = Guess.LOOK_FURTHER;
    for (int i = 0; i < runs.length && guess == Guess.LOOK_FURTHER; i++) {
      guess = prefetch.want(runs[i], key, hash, cached);
    }
    return guess;
  }
}
