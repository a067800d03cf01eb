package dev.varve.streams;

import java.util.Comparator;
import java.util.PriorityQueue;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;

/**
 * Sorts closed sessions from a store that lies by key, as one does whose supplier was not told that
 * it would emit on close. In any other order, a window downstream would drop some as late.
 */
final class SessionsByTime implements KeyValueIterator<Windowed<Bytes>, byte[]> {
  private static final Comparator<Windowed<Bytes>> ORDER =
      Comparator.<Windowed<Bytes>>comparingLong(it -> it.window().end())
          .thenComparingLong(it -> it.window().start())
          .thenComparing(Windowed::key);

  private final PriorityQueue<KeyValue<Windowed<Bytes>, byte[]>> left =
      new PriorityQueue<>(Comparator.comparing(it -> it.key, ORDER));

  SessionsByTime(KeyValueIterator<Windowed<Bytes>, byte[]> sessions) {
    try (sessions) {
      sessions.forEachRemaining(left::add);
    }
  }

  @Override
  public boolean hasNext() {
    return !left.isEmpty();
  }

  @Override
  public KeyValue<Windowed<Bytes>, byte[]> next() {
    return left.remove();
  }

  @Override
  public Windowed<Bytes> peekNextKey() {
    return left.element().key;
  }

  @Override
  public void close() {
    left.clear();
  }
}
