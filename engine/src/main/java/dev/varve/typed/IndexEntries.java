package dev.varve.typed;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.keys.KeyBuilder;
import dev.varve.keys.KeyReader;
import dev.varve.typed.internal.MapRecord;
import dev.varve.typed.internal.Shape;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The keyspace of one index. An entry is a key with no value, and expires with its row.
 *
 * <pre>
 * entry: | the indexed value: a field of bytes, as KeyBuilder writes it | the row's key |
 * </pre>
 *
 * <p>The empty key holds the {@link State}.
 */
final class IndexEntries<I, V> {
  /** Every entry, and not the state. */
  static final Range ALL = Range.after(new byte[0]);

  private static final byte[] EMPTY = {};
  private static final int MAX_ENTRY_BYTES = 64 << 10;

  /**
   * How far the index is built. An index that has no state is built from the start.
   *
   * <p>It is stored under the empty key, as fields of {@link KeyBuilder}:
   *
   * <pre>
   * | secret: bytes | next: bytes, until the build has ended |
   * </pre>
   *
   * @param secret the AES key of its {@link PageTokens}
   * @param next the row key that the build goes on from, or null if it has ended
   */
  @SuppressWarnings("ArrayRecordComponent")
  record State(byte[] secret, byte @Nullable [] next) {}

  final String name;
  final Keyspace keyspace;
  final Codec<I> codec;

  private final Store store;
  private final String map;
  private final Function<V, @Nullable I> function;

  IndexEntries(
      Store store, String map, String name, Codec<I> codec, Function<V, @Nullable I> function) {
    this.store = store;
    this.map = map;
    this.name = name;
    this.codec = codec;
    this.function = function;
    keyspace = store.keyspace(MapRecord.indexKeyspace(map, name));
  }

  /** What the entries of exactly this value start with. */
  byte[] prefixOf(I value) {
    return prefixOf(codec.encode(value));
  }

  /** Null for a row that the function leaves out. */
  byte @Nullable [] entryOf(byte[] key, V row) {
    I value = function.apply(row);
    if (value == null) {
      return null;
    }
    byte[] prefix = prefixOf(value);
    if (prefix.length + key.length > MAX_ENTRY_BYTES) {
      throw new IllegalArgumentException(
          "An entry of %s may have at most %d bytes with its row's key, not %d"
              .formatted(this, MAX_ENTRY_BYTES, prefix.length + key.length));
    }
    return ByteBuffer.allocate(prefix.length + key.length).put(prefix).put(key).array();
  }

  static byte[] rowKeyOf(byte[] entry) {
    return Arrays.copyOfRange(
        entry, prefixOf(KeyReader.of(entry).readBytes()).length, entry.length);
  }

  void put(Transaction transaction, byte[] entry, @Nullable Instant expiresAt) {
    Rows.put(transaction, keyspace, entry, EMPTY, expiresAt);
  }

  @Nullable State state(Scope scope) {
    byte[] row = scope.view(keyspace).get(EMPTY);
    if (row == null) {
      return null;
    }
    KeyReader fields = KeyReader.of(row);
    return new State(fields.readBytes(), fields.hasRemaining() ? fields.readBytes() : null);
  }

  void put(Transaction transaction, State state) {
    KeyBuilder fields = KeyBuilder.start().addBytes(state.secret);
    transaction.put(
        keyspace, EMPTY, (state.next == null ? fields : fields.addBytes(state.next)).build());
  }

  /** Fails unless the index has an entry for every row at that point in time. */
  State requireBuilt(Scope scope) {
    State state = state(scope);
    if (state == null || state.next != null) {
      throw new IllegalStateException("At this point in time, " + this + " is not built");
    }
    return state;
  }

  /** An index that now has its name may have another function. */
  boolean isDropped() {
    try {
      var _ = keyspace.options();
      return false;
    } catch (IllegalStateException e) {
      var _ = store.isReadOnly(); // Fails if the cause is that the store is closed.
      return true;
    }
  }

  void checkCodec(Shape recorded) {
    Evolution.check("The entries of " + this, recorded, codec.shape(), /* mayGrow= */ false);
  }

  @Override
  public String toString() {
    return "the index " + name + " of the map " + map;
  }

  private static byte[] prefixOf(byte[] encoded) {
    return KeyBuilder.start().addBytes(encoded).build();
  }
}
