package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.read.KeyspaceReader;
import dev.varve.internal.state.Callbacks;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Read access to one keyspace. Keys sort as unsigned bytes. Thread-safe, except that a
 * transaction's views serve one thread at a time, as it does.
 *
 * <p>A read gives the right answer or throws. Every method can throw:
 *
 * <ul>
 *   <li>{@link CorruptionException} for damage;
 *   <li>{@link StoreException} if the disk or the merger fails;
 *   <li>{@code IllegalStateException} if the store, snapshot or transaction is closed, the keyspace
 *       has been dropped, or a row needs a merger that the store was opened without;
 *   <li>{@code NullPointerException} for a null argument or element.
 * </ul>
 */
public abstract sealed class View permits Keyspace, PointInTimeView {
  final Store store;
  final KeyspaceReader reader;

  View(Store store, KeyspaceReader reader) {
    this.store = store;
    this.reader = reader;
  }

  /**
   * Returns a copy of the key's value, or null if it is absent.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB
   */
  public final byte @Nullable [] get(byte[] key) {
    return reader().get(key);
  }

  /**
   * Copies the key's value to the start of {@code into} if it fits, allocating nothing.
   *
   * @return the value's length, whether it fits or not; -1 if the key is absent
   * @throws IllegalArgumentException if the key is above 64 KiB
   */
  public final int get(byte[] key, byte[] into) {
    return reader().get(key, requireNonNull(into, "into"));
  }

  /**
   * As {@link #get(byte[], byte[])}, for memory on or off the heap.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB, or {@code into} is read-only
   * @throws IllegalStateException on touching a segment that has been freed
   * @throws WrongThreadException on touching a segment that is confined to another thread
   */
  public final int get(MemorySegment key, MemorySegment into) {
    return reader().get(key, writable(into));
  }

  /**
   * Returns the key's row with its expiry, or null if it is absent.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB
   */
  public final @Nullable Entry entry(byte[] key) {
    return reader().row(key, (value, expiresAt) -> new Entry(key.clone(), value, expiresAt));
  }

  /**
   * Whether the key is present.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB
   */
  public final boolean contains(byte[] key) {
    return reader().contains(key);
  }

  /**
   * Returns the values of the keys at one point in time, in order, with null for an absent one.
   * Blocks that are not cached are read concurrently where the system allows.
   *
   * @throws IllegalArgumentException if a key is above 64 KiB
   */
  public final List<byte @Nullable []> getAll(List<byte[]> keys) {
    return reader().getAll(keys.toArray(new byte[0][]));
  }

  /**
   * Does {@code lengths[i] = get(keys[i], into[i])} for all keys at one point in time.
   *
   * @return how many keys are present
   * @throws IllegalArgumentException if there are fewer buffers or lengths than keys, or a key is
   *     above 64 KiB
   */
  public final int getAll(byte[][] keys, byte[][] into, int[] lengths) {
    if (into.length < keys.length || lengths.length < keys.length) {
      throw new IllegalArgumentException(
          "Each of the " + keys.length + " keys needs a buffer and a length");
    }
    return reader().getAll(keys, into, lengths);
  }

  /** A cursor over a range at one point in time, on no row yet. The caller closes it. */
  public final Cursor cursor(Range range) {
    return new Cursor(reader().cursor(Bounds.of(range)));
  }

  /**
   * Gives a function the rows of a range in order and at one point in time, as a stream that lasts
   * until it returns. The function may write to the store, and what it throws reaches the caller.
   */
  public final <R extends @Nullable Object> R scan(
      Range range, Function<Stream<Entry>, R> function) {
    return scan(range, /* forward= */ true, function);
  }

  /** As {@link #scan}, from the last row of the range to the first. */
  public final <R extends @Nullable Object> R scanBackward(
      Range range, Function<Stream<Entry>, R> function) {
    return scan(range, /* forward= */ false, function);
  }

  /**
   * The exact number of rows in a range, at one point in time. It walks all their keys: see {@link
   * Keyspace#estimateRows} for a figure that costs nothing.
   */
  public final long count(Range range) {
    try (Cursor cursor = cursor(range)) {
      long rows = 0;
      while (cursor.next()) {
        rows++;
      }
      return rows;
    }
  }

  /** What answers a read on this thread. */
  KeyspaceReader reader() {
    return reader;
  }

  static MemorySegment writable(MemorySegment into) {
    if (requireNonNull(into, "into").isReadOnly()) {
      throw new IllegalArgumentException("Nothing can be copied into a read-only segment");
    }
    return into;
  }

  private <R extends @Nullable Object> R scan(
      Range range, boolean forward, Function<Stream<Entry>, R> function) {
    requireNonNull(function, "function");
    try (Cursor cursor = cursor(range)) {
      Callbacks callbacks = store.engine().callbacks;
      return callbacks.callIn(callbacks.context(), () -> function.apply(cursor.stream(forward)));
    }
  }
}
