package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.ByteForm;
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
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A named, ordered map within a store: what RocksDB calls a column family. Thread-safe, and needs
 * no closing.
 *
 * <p>Keys may have up to 64 KiB and values up to 256 MiB; both may be empty. Writes copy their
 * arguments, and have the store's durability. Instants count to the millisecond, rounded down.
 *
 * <p>Inside {@link Store#transact}, on that thread, its reads and writes are the transaction's.
 *
 * <p>The forms that take a {@link MemorySegment} allocate nothing, except in a transaction or for a
 * merger that reads each operand to check it. They throw {@code IllegalStateException} for one that
 * has been freed, and {@code WrongThreadException} for one that is confined to another thread.
 *
 * <p>Every method throws {@code NullPointerException} for a null argument, unless it says what null
 * means. All but {@link #name} and {@link #toString} throw {@code IllegalStateException} once the
 * keyspace is dropped or the store closed, and those that write, ingest or compact do so if the
 * store is read-only.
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
    write(Kind.PUT, ByteForm.ARRAY, key, value, Expiry.NEVER);
  }

  /**
   * Sets a key's value until an instant, from which on the key counts as deleted.
   *
   * @throws IllegalArgumentException if the key or value is above its limit, or too large for the
   *     budget
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void put(byte[] key, byte[] value, Instant expiresAt) {
    write(Kind.PUT, ByteForm.ARRAY, key, value, Expiry.of(expiresAt));
  }

  /** As {@link #put(byte[], byte[])}, for memory on or off the heap. */
  public void put(MemorySegment key, MemorySegment value) {
    write(Kind.PUT, ByteForm.SEGMENT, key, value, Expiry.NEVER);
  }

  /** As {@link #put(byte[], byte[], Instant)}, for memory on or off the heap. */
  public void put(MemorySegment key, MemorySegment value, Instant expiresAt) {
    write(Kind.PUT, ByteForm.SEGMENT, key, value, Expiry.of(expiresAt));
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
    write(Kind.MERGE, ByteForm.ARRAY, key, operand, Expiry.NEVER);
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
    write(Kind.MERGE, ByteForm.ARRAY, key, operand, Expiry.of(expiresAt));
  }

  /** As {@link #merge(byte[], byte[])}, for memory on or off the heap. */
  public void merge(MemorySegment key, MemorySegment operand) {
    write(Kind.MERGE, ByteForm.SEGMENT, key, operand, Expiry.NEVER);
  }

  /** As {@link #merge(byte[], byte[], Instant)}, for memory on or off the heap. */
  public void merge(MemorySegment key, MemorySegment operand, Instant expiresAt) {
    write(Kind.MERGE, ByteForm.SEGMENT, key, operand, Expiry.of(expiresAt));
  }

  /**
   * Removes a key, if it is present.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void delete(byte[] key) {
    write(Kind.DELETE, ByteForm.ARRAY, key, NO_VALUE, Expiry.NEVER);
  }

  /** As {@link #delete(byte[])}, for memory on or off the heap. */
  public void delete(MemorySegment key) {
    write(Kind.DELETE, ByteForm.SEGMENT, key, MemorySegment.NULL, Expiry.NEVER);
  }

  /**
   * Sets a key's value unless it has one, and returns whether it did. See {@link #update} for how.
   *
   * @throws IllegalArgumentException as {@link #put(byte[], byte[])} does
   * @throws StoreException as {@link Store#transact} does
   */
  public boolean putIfAbsent(byte[] key, byte[] value) {
    return compareAndSet(key, null, requireNonNull(value, "value"));
  }

  /**
   * Sets a key's value if it is the expected one, and returns whether it did. Null stands for an
   * absent key, so a null value deletes. The row keeps its expiry. See {@link #update} for how.
   *
   * @throws IllegalArgumentException as {@link #put(byte[], byte[])} does
   * @throws StoreException as {@link Store#transact} does
   */
  public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    return withRow(
        key,
        row -> {
          boolean matches = Arrays.equals(row == null ? null : row.value(), expected);
          if (matches) {
            replace(key, row, value);
          }
          return matches;
        });
  }

  /**
   * Replaces a key's value with what a function makes of it, and returns the new value. Null stands
   * for an absent key, on the way in and out. The row keeps its expiry.
   *
   * <p>It is a {@link Store#transact}, and so atomic against writes of every kind. On a conflict
   * the function runs again. If the function throws, nothing is written.
   *
   * @throws IllegalArgumentException as {@link #put(byte[], byte[])} does
   * @throws StoreException as {@link Store#transact} does
   */
  public byte @Nullable [] update(byte[] key, UnaryOperator<byte @Nullable []> function) {
    requireNonNull(function, "function");
    return withRow(
        key,
        row -> {
          byte[] value = function.apply(row == null ? null : row.value());
          replace(key, row, value);
          return value;
        });
  }

  /**
   * Adds to a counter without reading it, and so without conflicts. The sum wraps around.
   *
   * @throws IllegalStateException unless the merger is {@link Merger#longSum} or {@link
   *     Merger#littleEndianSum}
   * @throws IllegalArgumentException if the key is above 64 KiB
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void add(byte[] key, long amount) {
    requireNonNull(key, "key");
    merge(key, ByteBuffer.allocate(Long.BYTES).order(counterOrder()).putLong(amount).array());
  }

  /**
   * Reads a counter of {@link #add}. One that is absent is 0.
   *
   * @throws IllegalStateException as that method does, or if the value does not have 8 bytes
   * @throws IllegalArgumentException if the key is above 64 KiB
   */
  public long getLong(byte[] key) {
    byte[] value = get(key);
    ByteOrder order = counterOrder();
    if (value != null && value.length != Long.BYTES) {
      throw new IllegalStateException(
          "A counter has 8 bytes, but this value in " + name() + " has " + value.length);
    }
    return value == null ? 0 : ByteBuffer.wrap(value).order(order).getLong();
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
   * <p>It leaves a small run above the last level if merging it would rewrite that whole level.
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
  <T> void check(int kind, ByteForm<T> form, T key, T value, Store expected) {
    liveIn(expected);
    if (kind != Kind.MERGE || live.acceptsUnseen(form.length(value))) {
      return;
    }
    Merger merger = live.merger();
    byte[] keyBytes = form.keyArray(key);
    byte[] operand = form.valueArray(value);
    if (store.joined() == null) {
      merger.checkOperand(keyBytes, operand); // Directly, since a callback's scope would allocate.
    } else {
      engine.callbacks.call(() -> {
        merger.checkOperand(keyBytes, operand);
        return true;
      });
    }
  }

  private <T> void write(int kind, ByteForm<T> form, T key, T value, long expiresAt) {
    requireNonNull(key, "key");
    requireNonNull(value, "value");
    TimedWrites commits = engine.writeSide().commits();
    Transaction joined = store.joined();
    if (joined != null) {
      joined.add(kind, this, form.keyArray(key), form.valueArray(value), expiresAt);
    } else {
      check(kind, form, key, value, store);
      commits.write(kind, live, form, key, value, expiresAt);
    }
  }

  /** Gives a function the key's row, in a transaction that this thread's writes join. */
  private <R extends @Nullable Object> R withRow(
      byte[] key, Function<@Nullable Entry, R> function) {
    requireNonNull(key, "key");
    engine.writeSide(); // Fails if the store is read-only, even where nothing would be written.
    return store.transact(_ -> function.apply(entry(key)));
  }

  private void replace(byte[] key, @Nullable Entry row, byte @Nullable [] value) {
    if (value != null) {
      write(Kind.PUT, ByteForm.ARRAY, key, value, row == null ? Expiry.NEVER : row.expiresAtMillis);
    } else if (row != null) {
      delete(key);
    }
  }

  private ByteOrder counterOrder() {
    liveIn(store);
    Merger merger = live.hasMerger() ? live.merger() : null;
    if (Merger.longSum().equals(merger)) {
      return ByteOrder.BIG_ENDIAN;
    } else if (Merger.littleEndianSum().equals(merger)) {
      return ByteOrder.LITTLE_ENDIAN;
    }
    throw new IllegalStateException(
        "The keyspace " + name() + " holds no counters: give it the merger Merger.longSum()");
  }
}
