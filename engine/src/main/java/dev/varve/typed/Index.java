package dev.varve.typed;

import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.View;
import dev.varve.typed.Span.Bound;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a {@link StoreMap} in order of something that their values have, and then of their
 * keys. It is always as current as the map. Immutable and thread-safe.
 *
 * {@snippet :
 * SequencedMap<Long, Order> hers = byCustomer.find("ada");
 * Page<Long, Order> newest = byCustomer.only("ada").descending().page(20);
 * Page<Long, Order> june = byDate.from(firstOfJune).until(firstOfJuly).page(20, token);
 * }
 *
 * <p>The methods that return an index give a view, and read nothing. Each call that reads sees one
 * point in time, and joins a running {@link Store#transact}. It throws what a read of the map does,
 * and {@code IllegalStateException} if the index has been dropped, or was not yet built at the time
 * of its snapshot or transaction. A null argument is a {@code NullPointerException}.
 */
public final class Index<I, K, V> {
  private final Rows<K, V> rows;
  private final IndexEntries<I, V> entries;
  private final Scope scope;
  private final Span span;

  Index(Rows<K, V> rows, IndexEntries<I, V> entries, Scope scope, Span span) {
    this.rows = rows;
    this.entries = entries;
    this.scope = scope;
    this.span = span;
  }

  /**
   * All rows that have this value, as an unmodifiable copy in order of their keys. Where they may
   * be too many for the heap, read the pages of {@link #only}.
   */
  public SequencedMap<K, V> find(I value) {
    return only(value).page(Integer.MAX_VALUE).rows();
  }

  /** The part with exactly this value. */
  public Index<I, K, V> only(I value) {
    return from(value).through(value);
  }

  /** The part at or above a value, whichever the direction. */
  public Index<I, K, V> from(I inclusive) {
    return with(span.above(new Bound(entries.prefixOf(inclusive), true)));
  }

  /** The part below a value, whichever the direction. */
  public Index<I, K, V> until(I exclusive) {
    return with(span.below(new Bound(entries.prefixOf(exclusive), false)));
  }

  /** The part at or below a value, whichever the direction. */
  public Index<I, K, V> through(I inclusive) {
    byte[] beyond = entries.prefixOf(inclusive);
    beyond[beyond.length - 1]++; // The last byte of a field is its end mark, which has room above.
    return with(span.below(new Bound(beyond, false)));
  }

  /** The same rows in the reverse order. */
  public Index<I, K, V> descending() {
    return with(span.reversed());
  }

  /** The index as it was when the snapshot was taken. */
  public Index<I, K, V> in(Snapshot snapshot) {
    return new Index<>(rows, entries, Scope.of(requireNonNull(snapshot)), span);
  }

  /** The index as the transaction sees it, with its own writes. */
  public Index<I, K, V> in(Transaction transaction) {
    return new Index<>(rows, entries, Scope.of(requireNonNull(transaction)), span);
  }

  /**
   * The first rows.
   *
   * @throws IllegalArgumentException unless the size is positive
   */
  public Page<K, V> page(int size) {
    return page(size, null);
  }

  /**
   * The rows after those of an earlier page, as they are now. A row that stays where it is appears
   * on exactly one page, whatever else is written.
   *
   * <p>A token is safe to give to a client. It is URL-safe text that is encrypted and signed, and
   * holds nothing open. It lasts through restarts, until the index is built again.
   *
   * @param token from {@link Page#next}, or null for the first page
   * @throws IllegalArgumentException unless the size is positive, and the token is from this index
   *     with the same bounds and direction
   */
  public Page<K, V> page(int size, @Nullable String token) {
    if (size < 1) {
      throw new IllegalArgumentException("A page needs room for a row, and its size is " + size);
    }
    return scope.read(() -> {
      PageTokens tokens = new PageTokens(entries.requireBuilt(scope).secret(), span.fingerprint());
      return read(
          token == null ? span : span.startingAt(new Bound(tokens.open(token), false)),
          size,
          tokens);
    });
  }

  /** Its name and that of its map, for a person to read. */
  @Override
  public String toString() {
    return "Index[" + entries.name + " of " + rows.catalog.name() + "]";
  }

  private Page<K, V> read(Span rest, int size, PageTokens tokens) {
    SequencedMap<K, V> found = new LinkedHashMap<>();
    View map = scope.view(rows.keyspace);
    Range range = rest.range().intersect(IndexEntries.ALL);
    try (Cursor cursor = scope.view(entries.keyspace).cursor(range)) {
      byte[] last = {};
      while (rest.step(cursor)) {
        byte[] entry = cursor.key();
        byte[] key = IndexEntries.rowKeyOf(entry);
        byte[] stored = map.get(key);
        V value = stored == null ? null : rows.value(stored);
        // An entry is left over if its row was removed as bytes, or the clock was set back.
        if (value != null && Arrays.equals(entry, entries.entryOf(key, value))) {
          if (found.size() == size) {
            return new Page<>(PageRows.of(found, rows.keys), tokens.seal(last));
          }
          found.put(rows.key(key), value);
          last = entry;
        }
      }
    }
    return new Page<>(PageRows.of(found, rows.keys), null);
  }

  private Index<I, K, V> with(Span other) {
    return new Index<>(rows, entries, scope, other);
  }
}
