package dev.varve.typed;

import dev.varve.typed.internal.Shape;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An unmodifiable copy of rows that finds a key by its bytes, as the map does: an array by content.
 */
final class PageRows<K, V> extends AbstractMap<K, V> implements SequencedMap<K, V> {
  private final SequencedMap<K, V> inOrder;
  private final Map<ByteBuffer, V> byBytes;
  private final Codec<K> keys;

  private PageRows(SequencedMap<K, V> inOrder, Map<ByteBuffer, V> byBytes, Codec<K> keys) {
    this.inOrder = inOrder;
    this.byBytes = byBytes;
    this.keys = keys;
  }

  /** Other keys are equal exactly where their bytes are, and need no second table. */
  static <K, V> SequencedMap<K, V> of(SequencedMap<K, V> rows, Codec<K> keys) {
    SequencedMap<K, V> inOrder = Collections.unmodifiableSequencedMap(rows);
    if (!hasArray(keys.shape())) {
      return inOrder;
    }
    Map<ByteBuffer, V> byBytes = new HashMap<>();
    rows.forEach((key, value) -> byBytes.put(ByteBuffer.wrap(keys.encode(key)), value));
    return Collections.unmodifiableSequencedMap(new PageRows<>(inOrder, byBytes, keys));
  }

  @Override
  @SuppressWarnings("unchecked")
  public @Nullable V get(Object key) {
    return byBytes.get(ByteBuffer.wrap(keys.encode((K) key)));
  }

  @Override
  public boolean containsKey(Object key) {
    return get(key) != null;
  }

  @Override
  public Set<Map.Entry<K, V>> entrySet() {
    return inOrder.entrySet();
  }

  @Override
  public SequencedMap<K, V> reversed() {
    return new PageRows<>(inOrder.reversed(), byBytes, keys);
  }

  private static boolean hasArray(Shape shape) {
    return switch (shape) {
      case Shape.Descending descending -> hasArray(descending.ascending());
      case Shape.Tuple tuple -> tuple.components().stream().anyMatch(it -> hasArray(it.shape()));
      default -> shape == Shape.Scalar.BYTES;
    };
  }
}
