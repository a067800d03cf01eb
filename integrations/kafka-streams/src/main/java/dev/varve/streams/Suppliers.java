package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/** The suppliers of each kind of store. Kafka knows those with headers by their type. */
final class Suppliers {
  private static final String METRICS_SCOPE = "varve";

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
      boolean emitsOnClose,
      DslStoreFormat format) {
    long retentionMs = millis(retention, "retention");
    long sizeMs = millis(size, "window size");
    if (sizeMs > retentionMs) {
      throw new IllegalArgumentException(
          "The retention of store %s, %s, is less than its window size, %s"
              .formatted(name, retention, size));
    }
    WindowBytesStore.Shape shape =
        new WindowBytesStore.Shape(
            Segments.ofWindows(retentionMs), sizeMs, retainDuplicates, emitsOnClose);
    return format == DslStoreFormat.HEADERS
        ? new WindowsWithHeaders(name, shape)
        : new Windows(name, shape, format);
  }

  static SessionBytesStoreSupplier session(String name, Duration retention, DslStoreFormat format) {
    Segments segments = Segments.ofSessions(millis(retention, "retention"));
    return format == DslStoreFormat.HEADERS
        ? new SessionsWithHeaders(name, segments)
        : new Sessions(name, segments, DslStoreFormat.PLAIN);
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
      return METRICS_SCOPE;
    }

    /** The kind is stored, and so must not change, even if Kafka renames a format. */
    StoreCore core(String type, @Nullable Segments segments) {
      String values =
          switch (format) {
            case PLAIN -> "plain";
            case TIMESTAMPED -> "timestamped";
            case HEADERS -> "headers";
          };
      String kind = type + " store of " + values + " values";
      return new StoreCore(
          name,
          segments == null ? kind : kind + " in segments of " + segments.intervalMs() + " ms",
          segments);
    }
  }

  private static class KeyValues extends Named implements KeyValueBytesStoreSupplier {
    KeyValues(String name, DslStoreFormat format) {
      super(name, format);
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
      StoreCore core = core("key-value", null);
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
    final Segments segments;

    Segmented(String name, Segments segments, DslStoreFormat format) {
      super(name, format);
      this.segments = segments;
    }

    public long segmentIntervalMs() {
      return segments.intervalMs();
    }

    public long retentionPeriod() {
      return segments.retentionMs();
    }
  }

  private static class Windows extends Segmented implements WindowBytesStoreSupplier {
    private final WindowBytesStore.Shape shape;

    Windows(String name, WindowBytesStore.Shape shape, DslStoreFormat format) {
      super(name, shape.segments(), format);
      this.shape = shape;
    }

    @Override
    public WindowStore<Bytes, byte[]> get() {
      StoreCore core = core("window", segments);
      return switch (format) {
        case PLAIN -> new WindowBytesStore(core, shape, IsolationLevel.READ_UNCOMMITTED);
        case TIMESTAMPED -> new WindowBytesStore.Timestamped(core, shape);
        case HEADERS -> new WindowBytesStore.WithHeaders(core, shape);
      };
    }

    @Override
    public long windowSize() {
      return shape.sizeMs();
    }

    @Override
    public boolean retainDuplicates() {
      return shape.retainsDuplicates();
    }
  }

  private static final class WindowsWithHeaders extends Windows
      implements HeadersBytesStoreSupplier {
    WindowsWithHeaders(String name, WindowBytesStore.Shape shape) {
      super(name, shape, DslStoreFormat.HEADERS);
    }
  }

  private static class Sessions extends Segmented implements SessionBytesStoreSupplier {
    Sessions(String name, Segments segments, DslStoreFormat format) {
      super(name, segments, format);
    }

    @Override
    public SessionStore<Bytes, byte[]> get() {
      StoreCore core = core("session", segments);
      return format == DslStoreFormat.HEADERS
          ? new SessionBytesStore.WithHeaders(core, segments)
          : new SessionBytesStore(core, segments, IsolationLevel.READ_UNCOMMITTED);
    }
  }

  private static final class SessionsWithHeaders extends Sessions
      implements HeadersBytesStoreSupplier {
    SessionsWithHeaders(String name, Segments segments) {
      super(name, segments, DslStoreFormat.HEADERS);
    }
  }
}
