package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.RocksDBTimeOrderedWindowStore;
import org.apache.kafka.streams.state.internals.RocksDbIndexedTimeOrderedWindowBytesStoreSupplier;
import org.jspecify.annotations.Nullable;

/** The suppliers of each kind of store. Kafka knows those with headers by their type. */
final class Suppliers {
  private Suppliers() {}

  static KeyValueBytesStoreSupplier keyValue(String name, DslStoreFormat format) {
    return format == DslStoreFormat.HEADERS
        ? new KeyValuesWithHeaders(name)
        : new KeyValues(name, format);
  }

  static WindowBytesStoreSupplier window(
      String name,
      Duration retention,
      Duration size,
      boolean retainDuplicates,
      DslStoreFormat format) {
    long retentionMs = millis(retention, "retention");
    long sizeMs = millis(size, "window size");
    if (sizeMs > retentionMs) {
      throw new IllegalArgumentException(
          "The retention of store %s, %s, is less than its window size, %s"
              .formatted(name, retention, size));
    }
    return windows(
        name, retentionMs, new WindowBytesStore.Shape(sizeMs, retainDuplicates), format, null);
  }

  /** For windows that are emitted on close, whose values always have timestamps. */
  static WindowBytesStoreSupplier windowByTime(DslWindowParams params, boolean hasHeaders) {
    WindowBytesStoreSupplier standIns =
        RocksDbIndexedTimeOrderedWindowBytesStoreSupplier.create(
            params.name(),
            params.retentionPeriod(),
            params.windowSize(),
            params.retainDuplicates(),
            params.isSlidingWindow() || hasHeaders); // When Kafka gives its own store an index.
    return windows(
        params.name(),
        standIns.retentionPeriod(),
        new WindowBytesStore.Shape(standIns.windowSize(), params.retainDuplicates()),
        hasHeaders ? DslStoreFormat.HEADERS : DslStoreFormat.TIMESTAMPED,
        standIns);
  }

  static SessionBytesStoreSupplier session(
      String name, Duration retention, Segments.Order order, DslStoreFormat format) {
    long retentionMs = millis(retention, "retention");
    return format == DslStoreFormat.HEADERS
        ? new SessionsWithHeaders(name, retentionMs, order)
        : new Sessions(name, retentionMs, order, DslStoreFormat.PLAIN);
  }

  private static WindowBytesStoreSupplier windows(
      String name,
      long retentionMs,
      WindowBytesStore.Shape shape,
      DslStoreFormat format,
      @Nullable WindowBytesStoreSupplier standIns) {
    return format == DslStoreFormat.HEADERS
        ? new WindowsWithHeaders(name, retentionMs, shape, standIns)
        : new Windows(name, retentionMs, shape, format, standIns);
  }

  private static long millis(Duration duration, String what) {
    if (duration.isNegative() || duration.compareTo(Duration.ofMillis(Long.MAX_VALUE)) > 0) {
      throw new IllegalArgumentException("The " + what + " is out of range: " + duration);
    }
    return duration.toMillis();
  }

  abstract static class Named {
    final DslStoreFormat format;
    private final String name;

    Named(String name, DslStoreFormat format) {
      this.name = requireNonNull(name, "name cannot be null");
      this.format = format;
    }

    public String name() {
      return name;
    }

    public String metricsScope() {
      return StoreMetrics.SCOPE;
    }
  }

  private static class KeyValues extends Named implements KeyValueBytesStoreSupplier {
    KeyValues(String name, DslStoreFormat format) {
      super(name, format);
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
      StoreCore core = new StoreCore(name(), new Layout(format, null), Long.MAX_VALUE);
      return switch (format) {
        case PLAIN -> new KeyValueBytesStore(core, IsolationLevel.READ_UNCOMMITTED);
        case TIMESTAMPED -> new KeyValueBytesStore.Timestamped(core);
        case HEADERS -> new KeyValueBytesStore.WithHeaders(core);
      };
    }
  }

  private static final class KeyValuesWithHeaders extends KeyValues
      implements HeadersBytesStoreSupplier {
    KeyValuesWithHeaders(String name) {
      super(name, DslStoreFormat.HEADERS);
    }
  }

  abstract static class Segmented extends Named {
    private final long retentionMs;

    Segmented(String name, long retentionMs, DslStoreFormat format) {
      super(name, format);
      this.retentionMs = retentionMs;
    }

    public long segmentIntervalMs() {
      return Segments.intervalFor(retentionMs);
    }

    public long retentionPeriod() {
      return retentionMs;
    }

    StoreCore core(boolean hasSessions, Segments.Order order) {
      Segments segments = new Segments(hasSessions, segmentIntervalMs(), order);
      return new StoreCore(name(), new Layout(format, segments), retentionMs);
    }
  }

  private static class Windows extends Segmented implements WindowBytesStoreSupplier {
    private final WindowBytesStore.Shape shape;

    /** Of the stores that {@link TimeOrderedWindows} shows Kafka; null for windows by key. */
    private final @Nullable WindowBytesStoreSupplier standIns;

    Windows(
        String name,
        long retentionMs,
        WindowBytesStore.Shape shape,
        DslStoreFormat format,
        @Nullable WindowBytesStoreSupplier standIns) {
      super(name, retentionMs, format);
      this.shape = shape;
      this.standIns = standIns;
    }

    @Override
    public WindowStore<Bytes, byte[]> get() {
      if (standIns == null) {
        return store(Segments.Order.KEY);
      }
      RocksDBTimeOrderedWindowStore<?> standIn = (RocksDBTimeOrderedWindowStore<?>) standIns.get();
      WindowBytesStore store =
          store(standIn.hasIndex() ? Segments.Order.TIME_AND_KEY : Segments.Order.TIME);
      return format == DslStoreFormat.HEADERS
          ? new TimeOrderedWindows.WithHeaders(store, standIn)
          : new TimeOrderedWindows(store, standIn);
    }

    @Override
    public long windowSize() {
      return shape.sizeMs();
    }

    @Override
    public boolean retainDuplicates() {
      return shape.retainsDuplicates();
    }

    private WindowBytesStore store(Segments.Order order) {
      StoreCore core = core(false, order);
      return switch (format) {
        case PLAIN -> new WindowBytesStore(core, shape, IsolationLevel.READ_UNCOMMITTED);
        case TIMESTAMPED -> new WindowBytesStore.Timestamped(core, shape);
        case HEADERS -> new WindowBytesStore.WithHeaders(core, shape);
      };
    }
  }

  private static final class WindowsWithHeaders extends Windows
      implements HeadersBytesStoreSupplier {
    WindowsWithHeaders(
        String name,
        long retentionMs,
        WindowBytesStore.Shape shape,
        @Nullable WindowBytesStoreSupplier standIns) {
      super(name, retentionMs, shape, DslStoreFormat.HEADERS, standIns);
    }
  }

  private static class Sessions extends Segmented implements SessionBytesStoreSupplier {
    private final Segments.Order order;

    Sessions(String name, long retentionMs, Segments.Order order, DslStoreFormat format) {
      super(name, retentionMs, format);
      this.order = order;
    }

    @Override
    public SessionStore<Bytes, byte[]> get() {
      StoreCore core = core(true, order);
      return format == DslStoreFormat.HEADERS
          ? new SessionBytesStore.WithHeaders(core)
          : new SessionBytesStore(core, IsolationLevel.READ_UNCOMMITTED);
    }
  }

  private static final class SessionsWithHeaders extends Sessions
      implements HeadersBytesStoreSupplier {
    SessionsWithHeaders(String name, long retentionMs, Segments.Order order) {
      super(name, retentionMs, order, DslStoreFormat.HEADERS);
    }
  }
}
