package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.read.KeyspaceReader;
import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.store.Engine;
import dev.varve.internal.store.StatsCollector;
import dev.varve.internal.write.TimedWrites;
import dev.varve.observe.KeyspaceStats;
import dev.varve.options.KeyspaceOptions;
import dev.varve.spi.Merger;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A named, ordered map within a store: what RocksDB calls a column family. Thread-safe, and needs
 * no closing.
 *
 * <p>Keys may have up to 64 KiB and values up to 256 MiB; both may be empty. Writes copy their
 * arguments, and have the store's durability. Instants count to the millisecond, rounded down.
 *
 * <p>Inside {@link Store#transact}, on that thread, its reads and writes are the transaction's.
 *
 * <p>Every method throws {@code NullPointerException} for a null argument. All but {@link #name}
 * and {@link #toString} throw {@code IllegalStateException} once the keyspace is dropped or the
 * store closed, and those that write, ingest or compact do so if the store is read-only.
 */
public final class Keyspace extends View {
  static final byte[] NO_VALUE = {};

  private final Engine engine;
  private final LiveKeyspace live;

  Keyspace(Store store, LiveKeyspace live) {
    super(store, new KeyspaceReader(store.engine().reads, store.engine().lookups, live));
    this.engine = store.engine();
    this.live = live;
  }

  /** The name that the keyspace was created with. */
  public String name() {
    return live.name();
  }

  /** The options in effect: those that were given, or else those that the store has recorded. */
  public KeyspaceOptions options() {
    return liveIn(store).options();
  }

  /** Its figures at this moment. */
  public KeyspaceStats stats() {
    Headroom.require();
    return engine.lifecycle.call(() -> StatsCollector.read(engine, liveIn(store)));
  }

  /**
   * Sets a key's value.
   *
   * @throws IllegalArgumentException if the key or value is above its limit, or too large for the
   *     budget
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void put(byte[] key, byte[] value) {
    write(Kind.PUT, key, value, Expiry.NEVER);
  }

  /**
   * Sets a key's value until an instant, from which on the key counts as deleted.
   *
   * @throws IllegalArgumentException if the key or value is above its limit, or too large for the
   *     budget
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void put(byte[] key, byte[] value, Instant expiresAt) {
    write(Kind.PUT, key, value, Expiry.of(expiresAt));
  }

  /**
   * Adds an operand that the keyspace's merger folds into the key's value, without reading it.
   *
   * @throws IllegalStateException if the keyspace has no merger
   * @throws IllegalArgumentException if the key or operand is above its limit, too large for the
   *     budget, or refused by the merger
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void merge(byte[] key, byte[] operand) {
    write(Kind.MERGE, key, operand, Expiry.NEVER);
  }

  /**
   * As {@link #merge(byte[], byte[])}, with an operand that counts only until an instant.
   *
   * @throws IllegalStateException if the keyspace has no merger
   * @throws IllegalArgumentException if the key or operand is above its limit, too large for the
   *     budget, or refused by the merger
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void merge(byte[] key, byte[] operand, Instant expiresAt) {
    write(Kind.MERGE, key, operand, Expiry.of(expiresAt));
  }

  /**
   * Removes a key, if it is present.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void delete(byte[] key) {
    write(Kind.DELETE, key, NO_VALUE, Expiry.NEVER);
  }

  /**
   * Removes all keys in a range, in a time that does not depend on how many there are. It works on
   * a full disk too, from a small reserve, and frees the tables that the range covers.
   *
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void deleteRange(Range range) {
    store.write(new Batch().deleteRange(this, range));
  }

  /**
   * Adds the rows of files from a {@link BulkWriter}. See {@link Store#ingest}.
   *
   * @throws IllegalArgumentException as that method does
   * @throws StoreException as that method does
   */
  public void ingest(List<Path> files) {
    store.ingest(Map.of(this, files));
  }

  /**
   * About how many bytes a range takes, compressed in tables and plain in memory. Old versions and
   * deleted rows count until they are compacted away.
   *
   * @throws StoreException if a table's index cannot be read
   */
  public long estimateBytes(Range range) {
    return reader.estimateBytes(Bounds.of(range));
  }

  /**
   * About how many rows there are, from counts that need no read. Each write counts as a new row
   * and each delete as removing one, so overwritten, expired and range-deleted rows count until
   * they are compacted away.
   */
  public long estimateRows() {
    return reader.estimateRows();
  }

  /**
   * Flushes, then rewrites a range into the last level, dropping what no snapshot or cursor can
   * see. Reads and writes go on meanwhile. It drops what has expired by the clock as it reads now,
   * even after a jump forward.
   *
   * @throws IllegalStateException inside {@link Store#transact}
   * @throws CorruptionException if it meets damage, or a damaged table overlaps the range
   * @throws StoreException if a flush or compaction fails, or on an interrupt as {@link
   *     Store#awaitCompaction} does
   */
  public void compact(Range range) {
    KeyRange keys = Bounds.of(range);
    store.beginAlone("compact");
    Runnable compaction = () -> engine.writeSide().compactions().compact(liveIn(store), keys);
    engine.lifecycle.run(() -> engine.time.whileRequested(compaction));
  }

  /**
   * Merges the tables of recent flushes into older data, so that reads search fewer runs. It does
   * not flush, and costs far less than {@link #compact}.
   *
   * @throws StoreException if a flush or compaction fails, or on an interrupt as {@link
   *     Store#awaitCompaction} does
   */
  public void compactRecent() {
    Headroom.require();
    engine.lifecycle.run(() -> engine.writeSide().compactions().compactRecent(liveIn(store)));
  }

  /** The name, for a person to read. */
  @Override
  public String toString() {
    return "Keyspace[" + name() + "]";
  }

  /** The keyspace behind this handle, which must be usable and of the given store. */
  LiveKeyspace liveIn(Store expected) {
    ownedBy(expected).checkLive();
    return live;
  }

  /** The same, although it may have been dropped. */
  @SuppressWarnings("ReferenceEquality")
  LiveKeyspace ownedBy(Store expected) {
    if (store != expected) {
      throw new IllegalArgumentException("The keyspace " + name() + " belongs to another store");
    }
    engine.lifecycle.checkOpen();
    return live;
  }

  int id() {
    return live.id();
  }

  @Override
  KeyspaceReader reader() {
    Transaction joined = store.joined();
    return joined == null ? reader : joined.view(this).reader;
  }

  /** Fails unless the keyspace is usable, of the given store, and able to take a write. */
  void check(int kind, byte[] key, byte[] value, Store expected) {
    liveIn(expected);
    if (kind != Kind.MERGE) {
      return;
    }
    Merger merger = live.merger();
    if (store.joined() == null) {
      merger.checkOperand(key, value); // Directly, since a callback's scope would allocate.
    } else {
      engine.callbacks.call(() -> {
        merger.checkOperand(key, value);
        return true;
      });
    }
  }

  private void write(int kind, byte[] key, byte[] value, long expiresAt) {
    requireNonNull(key, "key");
    requireNonNull(value, "value");
    TimedWrites commits = engine.writeSide().commits();
    Transaction joined = store.joined();
    if (joined != null) {
      joined.add(kind, this, key, value, expiresAt);
    } else {
      check(kind, key, value, store);
      commits.write(kind, live, key, value, expiresAt);
    }
  }
}
