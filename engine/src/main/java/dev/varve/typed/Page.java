package dev.varve.typed;

import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of an {@link Index}, and the way to the next. Immutable and thread-safe. No method
 * throws.
 */
public final class Page<K, V> {
  private final SequencedMap<K, V> rows;
  private final @Nullable String next;

  Page(SequencedMap<K, V> rows, @Nullable String next) {
    this.rows = rows;
    this.next = next;
  }

  /** The rows, in the order of the index. */
  public SequencedMap<K, V> rows() {
    return rows;
  }

  /** The token of the next page, or empty if this is the last. */
  public Optional<String> next() {
    return Optional.ofNullable(next);
  }

  /** The rows, for a person to read. */
  @Override
  public String toString() {
    return "Page" + rows;
  }
}
