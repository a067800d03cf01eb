package dev.varve.internal.entry;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An immutable map from numbers that are not negative, such as those of keyspaces and files, in
 * their order. It is a trie of five bits a level, so a look-up boxes nothing, a change copies one
 * path, and two versions are compared in time proportional to what differs.
 */
public final class NumberMap<V> {
  private static final int BITS = 5;
  private static final int MASK = (1 << BITS) - 1;
  private static final NumberMap<?> EMPTY = new NumberMap<>(null, 0, 0);

  /** Told of each number whose value is another object in a later map. Null means absent. */
  @FunctionalInterface
  public interface Differences<V> {
    void accept(long number, @Nullable V before, @Nullable V after);
  }

  /** Has a slot for each bit that is set: a node, or at the lowest level a value. Never empty. */
  private static final class Node {
    final int bitmap;
    final Object[] slots;

    Node(int bitmap, Object[] slots) {
      this.bitmap = bitmap;
      this.slots = slots;
    }

    @Nullable Object slot(int digit) {
      int bit = 1 << digit;
      return (bitmap & bit) == 0 ? null : slots[Integer.bitCount(bitmap & (bit - 1))];
    }
  }

  private final @Nullable Node root;

  /** The position of the lowest bit that the root looks at. */
  private final int shift;

  private final int size;

  private NumberMap(@Nullable Node root, int shift, int size) {
    this.root = root;
    this.shift = shift;
    this.size = size;
  }

  @SuppressWarnings("unchecked")
  public static <V> NumberMap<V> empty() {
    return (NumberMap<V>) EMPTY;
  }

  public int size() {
    return size;
  }

  @SuppressWarnings("unchecked")
  public @Nullable V get(long number) {
    Object found = number >>> shift > MASK ? null : root;
    for (int at = shift; at >= 0 && found != null; at -= BITS) {
      found = ((Node) found).slot((int) (number >>> at) & MASK);
    }
    return (V) found;
  }

  public boolean contains(long number) {
    return get(number) != null;
  }

  /** A null value removes the number. */
  public NumberMap<V> with(long number, @Nullable V value) {
    int top = shift;
    while (number >>> top > MASK) {
      top += BITS;
    }
    int newSize = size - (contains(number) ? 1 : 0) + (value == null ? 0 : 1);
    return new NumberMap<>(put(rootAt(top), top, number, value), top, newSize);
  }

  /** A new list. */
  public List<V> values() {
    List<V> values = new ArrayList<>(size);
    compareWith(empty(), (_, _, value) -> values.add(requireNonNull(value)));
    return values;
  }

  /** A new list. */
  public List<Long> numbers() {
    List<Long> numbers = new ArrayList<>(size);
    compareWith(empty(), (number, _, _) -> numbers.add(number));
    return numbers;
  }

  /** Reports in ascending order. What the two maps share is not visited. */
  public void compareWith(NumberMap<V> earlier, Differences<V> differences) {
    int top = Math.max(shift, earlier.shift);
    compare(earlier.rootAt(top), rootAt(top), top, 0, differences);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NumberMap<?> map
        && numbers().equals(map.numbers())
        && values().equals(map.values());
  }

  @Override
  public int hashCode() {
    return values().hashCode();
  }

  @Override
  public String toString() {
    return values().toString();
  }

  private @Nullable Node rootAt(int top) {
    Node node = root;
    for (int at = shift; at < top && node != null; at += BITS) {
      node = new Node(1, new Object[] {node});
    }
    return node;
  }

  private static @Nullable Node put(
      @Nullable Node node, int shift, long number, @Nullable Object value) {
    int digit = (int) (number >>> shift) & MASK;
    Object old = node == null ? null : node.slot(digit);
    Object slot = shift == 0 ? value : put((Node) old, shift - BITS, number, value);
    int oldBitmap = node == null ? 0 : node.bitmap;
    int bitmap = slot == null ? oldBitmap & ~(1 << digit) : oldBitmap | (1 << digit);
    if (bitmap == 0) {
      return null;
    }
    Object[] slots = new Object[Integer.bitCount(bitmap)];
    int index = Integer.bitCount(bitmap & ((1 << digit) - 1));
    if (node != null) {
      int after = slots.length - index - (slot == null ? 0 : 1);
      System.arraycopy(node.slots, 0, slots, 0, index);
      System.arraycopy(node.slots, node.slots.length - after, slots, slots.length - after, after);
    }
    if (slot != null) {
      slots[index] = slot;
    }
    return new Node(bitmap, slots);
  }

  @SuppressWarnings({"unchecked", "ReferenceEquality"})
  private static <V> void compare(
      @Nullable Node before, @Nullable Node after, int shift, long prefix, Differences<V> to) {
    int digits = (before == null ? 0 : before.bitmap) | (after == null ? 0 : after.bitmap);
    for (int left = before == after ? 0 : digits; left != 0; left &= left - 1) {
      int digit = Integer.numberOfTrailingZeros(left);
      Object old = before == null ? null : before.slot(digit);
      Object now = after == null ? null : after.slot(digit);
      long number = prefix | ((long) digit << shift);
      if (old != now && shift == 0) {
        to.accept(number, (V) old, (V) now);
      } else if (old != now) {
        compare((Node) old, (Node) now, shift - BITS, number, to);
      }
    }
  }
}
