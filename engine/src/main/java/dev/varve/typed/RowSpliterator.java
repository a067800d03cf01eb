package dev.varve.typed;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A walk that never splits. Split, it would buffer ever more rows, and read some of them on threads
 * that are outside the caller's transaction.
 *
 * @param order that of the elements, or null unless they are sorted
 */
record RowSpliterator<T>(Iterator<T> rows, int traits, @Nullable Comparator<? super T> order)
    implements Spliterator<T> {
  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    requireNonNull(action, "action");
    boolean hasNext = rows.hasNext();
    if (hasNext) {
      action.accept(rows.next());
    }
    return hasNext;
  }

  @Override
  public @Nullable Spliterator<T> trySplit() {
    return null;
  }

  @Override
  public long estimateSize() {
    return Long.MAX_VALUE;
  }

  @Override
  public int characteristics() {
    return ORDERED | NONNULL | CONCURRENT | traits | (order == null ? 0 : SORTED);
  }

  @Override
  public Comparator<? super T> getComparator() {
    return order != null ? order : Spliterator.super.getComparator();
  }
}
