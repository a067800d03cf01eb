package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rows of some spans in turn. Unless {@link #started}, each is read as it is when the iterator
 * gets to it.
 */
final class RowIterator<K> implements KeyValueIterator<K, byte[]> {
  private static final Logger LOG = LoggerFactory.getLogger(RowIterator.class);

  /**
   * Moves a cursor to its next row of interest and returns that, or null if there is none. An index
   * needs the look-up.
   */
  interface Search<K> {
    @Nullable KeyValue<K, byte[]> next(
        RowCursor rows, Function<byte[], byte @Nullable []> rowByKey);
  }

  /**
   * What to read.
   *
   * @param spans in ascending order
   * @param endsWithStore whether it ends quietly once the store is closed, and does not throw
   */
  record Plan<K>(List<Span> spans, boolean forward, Search<K> search, boolean endsWithStore) {}

  private final StoreCore core;
  private final IsolationLevel isolation;
  private final Plan<K> plan;
  private final Iterator<Span> spans;
  private final Deque<RowCursor> cursors = new ArrayDeque<>();
  private @Nullable KeyValue<K, byte[]> next;
  private @Nullable CommittedView committed;
  private boolean isClosed;

  RowIterator(StoreCore core, IsolationLevel isolation, Plan<K> plan) {
    this.core = core;
    this.isolation = isolation;
    this.plan = plan;
    spans = (plan.forward() ? plan.spans() : plan.spans().reversed()).iterator();
  }

  /**
   * Warns of bounds in the wrong order, in the words that Kafka's suites require of every store.
   */
  static boolean isInverted(@Nullable Bytes from, @Nullable Bytes to) {
    boolean inverted = from != null && to != null && from.compareTo(to) > 0;
    if (inverted) {
      LOG.warn(
          "Returning empty iterator for fetch with invalid key range: from > to. This may be due to range"
              + " arguments set in the wrong order, or serdes that don't preserve ordering when"
              + " lexicographically comparing the serialized bytes. Note that the built-in numerical serdes"
              + " do not follow this for negative numbers");
    }
    return inverted;
  }

  /** Fixes one point in time for all spans now. */
  RowIterator<K> started() {
    synchronized (core) {
      spans.forEachRemaining(span -> cursors.add(core.cursor(span, plan.forward(), isolation)));
      committed = core.holdCommitted(isolation);
    }
    return this;
  }

  @Override
  public boolean hasNext() {
    try {
      if (!isClosed && core.isOpen()) {
        return advance();
      }
    } catch (StoreException e) {
      throw core.failure(e);
    } catch (IllegalStateException | InvalidStateStoreException closedMeanwhile) {
      if (core.isOpen()) {
        throw closedMeanwhile;
      }
    }
    if (plan.endsWithStore()) {
      return false;
    }
    throw isClosed
        ? new InvalidStateStoreException("An iterator of store " + core.name + " is closed")
        : core.closedFailure();
  }

  @Override
  public KeyValue<K, byte[]> next() {
    KeyValue<K, byte[]> row = peek();
    next = null;
    return row;
  }

  @Override
  public K peekNextKey() {
    return peek().key;
  }

  @Override
  public void close() {
    isClosed = true;
    next = null;
    cursors.forEach(RowCursor::close);
    cursors.clear();
    if (committed != null) {
      committed.close();
      committed = null;
    }
  }

  private byte @Nullable [] lookUp(byte[] rowKey) {
    synchronized (core) {
      return (committed != null ? committed.reader : core.reader(isolation)).get(rowKey);
    }
  }

  private KeyValue<K, byte[]> peek() {
    // A row that hasNext has promised is returned even if the store has closed since.
    if (next == null && !hasNext()) {
      throw new NoSuchElementException();
    }
    return requireNonNull(next);
  }

  private boolean advance() {
    while (next == null && (!cursors.isEmpty() || spans.hasNext())) {
      if (cursors.isEmpty()) {
        cursors.add(core.cursor(spans.next(), plan.forward(), isolation));
      }
      next = plan.search().next(cursors.getFirst(), this::lookUp);
      if (next == null) {
        cursors.removeFirst().close();
      }
    }
    return next != null;
  }
}
