package dev.varve;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.read.RangeCursor;
import java.lang.foreign.MemorySegment;
import java.time.Instant;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Walks the rows of a range in both directions, at one point in time. Not thread-safe: it serves
 * one thread at a time, and may be passed between threads.
 *
 * <p>A new cursor is on no row. After a forward move returns false it is past the end: {@link
 * #next()} stays false and {@link #previous()} gives the last row. The start mirrors this. A failed
 * read throws and never looks like the end; the cursor then needs a seek.
 *
 * <p>Every method but {@link #close} throws {@code IllegalStateException} if the cursor, its
 * transaction or the store is closed, the keyspace has been dropped, or another thread is in a
 * call, and {@code NullPointerException} for a null argument. Moves and {@code value} read, and so
 * can throw what a {@link View} does: {@link CorruptionException} for damage, and {@link
 * StoreException} if the disk or the merger fails.
 *
 * <p>The forms that take a {@link MemorySegment} allocate nothing. They throw {@code
 * IllegalStateException} on touching one that has been freed, and {@code WrongThreadException} on
 * touching one that is confined to another thread.
 */
public final class Cursor implements AutoCloseable {
  private final RangeCursor rows;

  Cursor(RangeCursor rows) {
    this.rows = rows;
  }

  /**
   * Moves to the next row, or from no row to the first. Returns whether there is one.
   *
   * @throws IllegalStateException if a move has failed since the last seek
   */
  public boolean next() {
    return rows.step(true);
  }

  /**
   * Moves to the previous row, or from no row to the last. Returns whether there is one.
   *
   * @throws IllegalStateException if a move has failed since the last seek
   */
  public boolean previous() {
    return rows.step(false);
  }

  /**
   * Moves to the first row of the range at or after a key, which may have any length. Returns
   * whether there is one.
   */
  public boolean seek(byte[] key) {
    return rows.seek(key, true);
  }

  /** As {@link #seek(byte[])}, for memory on or off the heap. */
  public boolean seek(MemorySegment key) {
    return rows.seek(key, true);
  }

  /**
   * Moves to the last row of the range at or before a key, which may have any length. Returns
   * whether there is one.
   */
  public boolean seekFloor(byte[] key) {
    return rows.seek(key, false);
  }

  /** As {@link #seekFloor(byte[])}, for memory on or off the heap. */
  public boolean seekFloor(MemorySegment key) {
    return rows.seek(key, false);
  }

  /**
   * A copy of the row's key.
   *
   * @throws IllegalStateException if the cursor is on no row
   */
  public byte[] key() {
    return rows.key();
  }

  /**
   * Returns the key's length, and copies it to the start of {@code into} if it fits.
   *
   * @throws IllegalStateException if the cursor is on no row
   */
  public int key(byte[] into) {
    return rows.key(into);
  }

  /**
   * As {@link #key(byte[])}, for memory on or off the heap.
   *
   * @throws IllegalArgumentException if {@code into} is read-only
   */
  public int key(MemorySegment into) {
    return rows.key(View.writable(into));
  }

  /**
   * A copy of the row's value.
   *
   * @throws IllegalStateException if the cursor is on no row
   */
  public byte[] value() {
    return rows.value();
  }

  /**
   * Returns the value's length, and copies it to the start of {@code into} if it fits.
   *
   * @throws IllegalStateException if the cursor is on no row
   */
  public int value(byte[] into) {
    return rows.value(into);
  }

  /**
   * As {@link #value(byte[])}, for memory on or off the heap.
   *
   * @throws IllegalArgumentException if {@code into} is read-only
   */
  public int value(MemorySegment into) {
    return rows.value(View.writable(into));
  }

  /**
   * When the row goes, if it does. A merged row lasts as long as the last of its parts. This does
   * not read the value.
   *
   * @throws IllegalStateException if the cursor is on no row
   */
  public Optional<Instant> expiresAt() {
    return Expiry.toInstant(rows.expiresAt(/* first= */ false));
  }

  /**
   * When expiry can first change the row, if ever. That is {@link #expiresAt()}, unless the row is
   * merged from parts that expire at different times. A put of its value and expiry is then a true
   * copy only until this instant.
   *
   * @throws IllegalStateException if the cursor is on no row
   */
  public Optional<Instant> changesAt() {
    return Expiry.toInstant(rows.expiresAt(/* first= */ true));
  }

  /**
   * Lets compaction drop the versions that only this cursor could see. Closing twice does nothing.
   */
  @Override
  public void close() {
    rows.close();
  }

  Stream<Entry> stream(boolean forward) {
    int traits = Spliterator.ORDERED | Spliterator.DISTINCT | Spliterator.NONNULL;
    Spliterator<Entry> entries =
        new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, traits) {
          @Override
          public boolean tryAdvance(Consumer<? super Entry> action) {
            boolean onRow = rows.step(forward);
            if (onRow) {
              action.accept(new Entry(key(), value(), rows.expiresAt(/* first= */ false)));
            }
            return onRow;
          }
        };
    return StreamSupport.stream(entries, false);
  }
}
