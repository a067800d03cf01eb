package dev.varve.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.View;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Function;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.state.ListDelimitedSerializer;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one state or timer service, in Flink's canonical form. It takes and gives whole keys,
 * whatever their length, and gives each row its expiry.
 */
final class StateTable {
  /** What lies between the elements of a list. */
  static final byte DELIMITER = ',';

  private static final int MAX_NAME_BYTES = 700;
  private static final int MAX_FILTERED_BYTES = 1024;

  /** The walk of a map loads a block of each run for a few rows, so its blocks are small. */
  private static final Tuning MAP_TUNING = Tuning.defaults().withBlockBytes(4 << 10);

  /** Timers are only read in order, so they need no filter. */
  private static final Tuning TIMER_TUNING = Tuning.defaults().withFilterBitsPerKey(0);

  final Keyspace rows;

  private final TaskStore task;
  private final Store store;
  private final KeyLayout<?> layout;
  private final String longKeysName;
  private final StateDescriptor.Type type;
  private volatile @Nullable Keyspace longKeys;
  private volatile RegisteredStateMetaInfoBase info;
  private Lifetime lifetime;

  /** The shortest owner of a map so far, or 0 if the job has chosen a prefix filter itself. */
  private int filteredBytes;

  StateTable(
      TaskStore task,
      KeyLayout<?> layout,
      KeyspaceOptions options,
      RegisteredStateMetaInfoBase info,
      Lifetime lifetime) {
    this.task = task;
    store = task.store();
    filteredBytes = options.prefixFilterBytes() == 0 ? MAX_FILTERED_BYTES + 1 : 0;
    this.layout = layout;
    this.info = info;
    this.lifetime = lifetime;
    type =
        info instanceof RegisteredKeyValueStateBackendMetaInfo<?, ?> state
            ? state.getStateType()
            : StateDescriptor.Type.UNKNOWN;
    String name = safeName(info.getName());
    rows = store.keyspace("state:" + name, adapted(options));
    longKeysName = "long-keys:" + name;
    longKeys = store.keyspaceNames().contains(longKeysName) ? store.keyspace(longKeysName) : null;
  }

  RegisteredStateMetaInfoBase info() {
    return info;
  }

  void setInfo(RegisteredStateMetaInfoBase newInfo) {
    info = newInfo;
  }

  boolean isOfTimers() {
    return !(info instanceof RegisteredKeyValueStateBackendMetaInfo);
  }

  @SuppressWarnings("unchecked")
  <N, V> RegisteredKeyValueStateBackendMetaInfo<N, V> stateInfo() {
    return (RegisteredKeyValueStateBackendMetaInfo<N, V>) info;
  }

  Lifetime lifetime() {
    return lifetime;
  }

  void setLifetime(Lifetime newLifetime) {
    lifetime = newLifetime;
  }

  byte @Nullable [] get(byte[] key) {
    return rows.get(storedKey(key));
  }

  boolean contains(byte[] key) {
    return rows.contains(storedKey(key));
  }

  void put(byte[] key, byte[] value) throws IOException {
    Instant expiry = expiryOf(value);
    task.put(rows, keep(key, expiry), value, expiry);
  }

  /** Lets the walk of a map skip the tables that lack it. Most jobs have owners of one length. */
  void filterBy(int ownerBytes) {
    if (ownerBytes < filteredBytes) {
      filteredBytes = ownerBytes;
      var _ = store.keyspace(rows.name(), rows.options().withPrefixFilter(ownerBytes));
    }
  }

  /** Adds elements to a list. It reads the list only if they are too large for an operand. */
  void append(byte[] key, byte[] elements) throws IOException {
    if (!task.fits(key, elements)) {
      byte[] old = get(key);
      put(
          key,
          old == null
              ? elements
              : ByteBuffer.allocate(old.length + 1 + elements.length)
                  .put(old)
                  .put(DELIMITER)
                  .put(elements)
                  .array());
      return;
    }
    Instant expiry = expiryOf(elements);
    if (expiry == null) {
      rows.merge(keep(key, null), elements);
    } else {
      rows.merge(keep(key, expiry), elements, expiry);
    }
  }

  void delete(byte[] key) {
    deleteStored(storedKey(key));
  }

  void deleteStored(byte[] stored) {
    rows.delete(stored);
    Keyspace whole = longKeys;
    if (whole != null && LongKeys.isLong(stored)) {
      whole.delete(stored);
    }
  }

  byte[] storedKey(byte[] key) {
    if (!LongKeys.isLong(key) || type != StateDescriptor.Type.MAP) {
      return LongKeys.shorten(key);
    }
    // Queries come on other threads, and a serializer may have state.
    TypeSerializer<?> namespaces = stateInfo().getNamespaceSerializer().duplicate();
    return LongKeys.shorten(key, layout.duplicate().ownerOf(key, namespaces).length());
  }

  /** Null if the row has expired since it was found. */
  byte @Nullable [] wholeKey(byte[] stored, Function<Keyspace, View> views) {
    return LongKeys.isLong(stored) ? views.apply(requireNonNull(longKeys)).get(stored) : stored;
  }

  byte @Nullable [] wholeKey(byte[] stored) {
    return wholeKey(stored, keyspace -> keyspace);
  }

  /** Writes every row again, with its expiry by the present lifetime. */
  void rewrite(FunctionWithException<byte[], byte[], IOException> change, Runnable checkWanted)
      throws IOException {
    try (Cursor cursor = rows.cursor(Range.all())) {
      while (cursor.next()) {
        checkWanted.run();
        byte[] key = wholeKey(cursor.key());
        if (key != null) {
          put(key, change.apply(cursor.value()));
        }
      }
    }
  }

  /** The job's options, with what this kind of state needs. The job's own tuning wins. */
  private KeyspaceOptions adapted(KeyspaceOptions options) {
    if (type == StateDescriptor.Type.LIST) {
      return options.withMerger(Merger.append(new byte[] {DELIMITER}));
    }
    Tuning tuning =
        isOfTimers() ? TIMER_TUNING : type == StateDescriptor.Type.MAP ? MAP_TUNING : null;
    return tuning == null || options.tuning().isPresent() ? options : options.withTuning(tuning);
  }

  /** Returns the stored key. A whole key lasts as long as any part of its row. */
  private byte[] keep(byte[] key, @Nullable Instant expiry) throws IOException {
    if (!LongKeys.isLong(key)) {
      return key;
    }
    Keyspace whole = longKeys;
    if (whole == null) {
      whole = store.keyspace(longKeysName);
      longKeys = whole;
    }
    byte[] stored = storedKey(key);
    Entry known = whole.entry(stored);
    if (known == null
        || known
            .expiresAt()
            .map(end -> expiry == null || end.isBefore(expiry))
            .orElse(expiry != null)) {
      task.put(whole, stored, key, expiry);
    }
    return stored;
  }

  /** A value with a TTL starts with the time of its last access. */
  private @Nullable Instant expiryOf(byte[] value) throws IOException {
    if (!lifetime.isFinite()) {
      return null;
    }
    return switch (type) {
      case LIST -> lifetime.expiryOf(lastAccessOfList(value));
      // A flag for null comes first.
      case MAP -> value[0] != 0 ? null : lifetime.expiryOf(ByteBuffer.wrap(value).getLong(1));
      default -> lifetime.expiryOf(ByteBuffer.wrap(value).getLong());
    };
  }

  private long lastAccessOfList(byte[] elements) throws IOException {
    TypeSerializer<?> serializer =
        ((ListSerializer<?>) (TypeSerializer<?>) stateInfo().getStateSerializer())
            .getElementSerializer();
    DataInputDeserializer in = new DataInputDeserializer(elements);
    long last = Long.MIN_VALUE;
    while (ListDelimitedSerializer.deserializeNextElement(in, serializer)
        instanceof TtlValue<?> it) {
      last = Math.max(last, it.getLastAccessTimestamp());
    }
    return last;
  }

  /**
   * Flink takes any string for a name, and a keyspace's must be short and valid Unicode. A name
   * that is over 700 bytes, or is not valid Unicode, is replaced by the name-based UUID of its
   * UTF-16.
   */
  private static String safeName(String name) {
    if (UTF_8.newEncoder().canEncode(name) && name.getBytes(UTF_8).length <= MAX_NAME_BYTES) {
      return name;
    }
    ByteBuffer chars = ByteBuffer.allocate(Character.BYTES * name.length());
    chars.asCharBuffer().put(name);
    return UUID.nameUUIDFromBytes(chars.array()).toString();
  }
}
