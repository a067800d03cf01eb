package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.internals.SessionKeySchema;
import org.jspecify.annotations.Nullable;

/** Rows by key, and the end and start of their session. */
class SessionBytesStore extends SegmentedStore implements SessionStore<Bytes, byte[]> {
  /** Kafka tells what values hold by this type. */
  static final class WithHeaders extends SessionBytesStore implements HeadersBytesStore {
    WithHeaders(StoreCore core) {
      super(core, IsolationLevel.READ_UNCOMMITTED);
    }
  }

  SessionBytesStore(StoreCore core, IsolationLevel isolation) {
    super(core, isolation);
  }

  @Override
  public ReadOnlySessionStore<Bytes, byte[]> readOnly(IsolationLevel level) {
    return new SessionBytesStore(core, level);
  }

  @Override
  public void put(Windowed<Bytes> session, byte @Nullable [] value) {
    core.put(SessionKeySchema.toBinary(session).get(), value);
  }

  @Override
  public void remove(Windowed<Bytes> session) {
    core.removeSession(SessionKeySchema.toBinary(session).get());
  }

  @Override
  public byte @Nullable [] fetchSession(Bytes key, long start, long end) {
    return core.get(SessionKeySchema.toBinary(key, start, end).get(), isolation);
  }

  /** Kafka emits closed sessions from here, by when they may have expired. */
  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(long earliestEnd, long latestEnd) {
    RowIterator<Windowed<Bytes>> sessions =
        scanTimes(earliestEnd, latestEnd, true, key -> SessionKeySchema.from(Bytes.wrap(key)));
    return segments.order() == Segments.Order.KEY ? new SessionsByTime(sessions) : sessions;
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
      Bytes key, long earliestEnd, long latestStart) {
    return findSessions(requireNonNull(key, "key cannot be null"), key, earliestEnd, latestStart);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
      Bytes key, long earliestEnd, long latestStart) {
    return backwardFindSessions(
        requireNonNull(key, "key cannot be null"), key, earliestEnd, latestStart);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
      @Nullable Bytes from, @Nullable Bytes to, long earliestEnd, long latestStart) {
    return sessions(from, to, earliestEnd, latestStart, true);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
      @Nullable Bytes from, @Nullable Bytes to, long earliestEnd, long latestStart) {
    return sessions(from, to, earliestEnd, latestStart, false);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(Bytes key) {
    return findSessions(key, 0, Long.MAX_VALUE);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(Bytes key) {
    return backwardFindSessions(key, 0, Long.MAX_VALUE);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(@Nullable Bytes from, @Nullable Bytes to) {
    return findSessions(from, to, 0, Long.MAX_VALUE);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      @Nullable Bytes from, @Nullable Bytes to) {
    return backwardFindSessions(from, to, 0, Long.MAX_VALUE);
  }

  private KeyValueIterator<Windowed<Bytes>, byte[]> sessions(
      @Nullable Bytes from,
      @Nullable Bytes to,
      long earliestEnd,
      long latestStart,
      boolean forward) {
    Function<byte[], @Nullable Windowed<Bytes>> startedInTime =
        key -> {
          Windowed<Bytes> session = SessionKeySchema.from(Bytes.wrap(key));
          return session.window().start() <= latestStart ? session : null;
        };
    return scanKeys(from, to, earliestEnd, Long.MAX_VALUE, forward, startedInTime);
  }
}
