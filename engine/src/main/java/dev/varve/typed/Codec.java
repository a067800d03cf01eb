package dev.varve.typed;

import static java.util.Objects.requireNonNull;

import dev.varve.typed.internal.Shape;
import dev.varve.typed.internal.Shape.Scalar;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/**
 * Turns the keys or values of a {@link StoreMap} into bytes and back. All but those from {@link
 * #of} keep order, and so can serve for keys and indexes. Immutable and thread-safe.
 *
 * <p>Every method throws {@code NullPointerException} for a null argument.
 */
public final class Codec<T> {
  private final Binding binding;

  private Codec(Binding binding) {
    this.binding = binding;
  }

  /**
   * Strings as UTF-8, in order of code points. That differs from {@link String#compareTo} only in
   * that characters above U+FFFF come after those from U+E000 to U+FFFF. A string with an unpaired
   * surrogate is refused.
   */
  public static Codec<String> strings() {
    return new Codec<>(Binding.of(Scalar.STRING));
  }

  /** Longs in their natural order. */
  public static Codec<Long> longs() {
    return new Codec<>(Binding.of(Scalar.LONG));
  }

  /** Integers in their natural order. */
  public static Codec<Integer> ints() {
    return new Codec<>(Binding.of(Scalar.INT));
  }

  /** Doubles in their natural order: -0.0 is before 0.0, and all NaNs are one value at the end. */
  public static Codec<Double> doubles() {
    return new Codec<>(Binding.of(Scalar.DOUBLE));
  }

  /** Instants to the nanosecond, in their natural order. */
  public static Codec<Instant> instants() {
    return new Codec<>(Binding.of(Scalar.INSTANT));
  }

  /** UUIDs in their natural order, which compares signed halves and is not that of their text. */
  public static Codec<UUID> uuids() {
    return new Codec<>(Binding.of(Scalar.UUID));
  }

  /** Arrays in the order of {@link Arrays#compareUnsigned(byte[], byte[])}, equal by content. */
  public static Codec<byte[]> bytes() {
    return new Codec<>(Binding.of(Scalar.BYTES));
  }

  /**
   * Records, in order of their first component, then of their second, and so on. A component may
   * have the type of another codec here or its primitive, or be a boolean, an enum or a record.
   * Null sorts first, false before true, and enum constants as they are declared.
   *
   * <p>The store records the names and types of the components, but not the name of the class. Two
   * changes keep old rows readable, and all others are refused when the map is opened:
   *
   * <ul>
   *   <li>The outermost record of a value may gain components at its end. Old rows have null, zero
   *       or false for them.
   *   <li>An enum may gain constants at its end.
   * </ul>
   *
   * @throws IllegalArgumentException if a component has another type, or the record is in a module
   *     that neither exports it as public nor opens its package to {@code dev.varve}
   */
  public static <R extends Record> Codec<R> tuple(Class<R> type) {
    return new Codec<>(Binding.ofRecord(type, List.of()));
  }

  /**
   * Values in a format of your own, such as JSON or Protobuf. It does not keep order. The store
   * records only the name, so change that if old rows can no longer be read. The functions must be
   * thread-safe, and return no null.
   *
   * @throws IllegalArgumentException unless the name is valid Unicode and not empty
   */
  @SuppressWarnings("unchecked") // A key or value of another type fails inside the function.
  public static <T> Codec<T> of(
      String name, Function<T, byte[]> encoder, Function<byte[], T> decoder) {
    requireNonNull(encoder, "encoder");
    requireNonNull(decoder, "decoder");
    Catalog.checkName("A codec's", name);
    String problem = "A function of the codec " + name + " returned null";
    return new Codec<>(
        new Binding(
            new Shape.Custom(name),
            value -> requireNonNull(encoder.apply((T) value), problem),
            bytes -> requireNonNull(decoder.apply((byte[]) bytes), problem)));
  }

  /**
   * The same type in the reverse order.
   *
   * @throws IllegalArgumentException if this codec does not keep order
   */
  public Codec<T> descending() {
    requireOrder("be reversed");
    Shape reversed =
        shape() instanceof Shape.Descending(Shape ascending)
            ? ascending
            : new Shape.Descending(shape());
    return new Codec<>(new Binding(reversed, binding.toPart(), binding.fromPart()));
  }

  /**
   * The bytes that a map stores, as in a {@link dev.varve.Change}.
   *
   * @throws IllegalArgumentException if a string has an unpaired surrogate
   */
  public byte[] encode(T value) {
    return shape().encode(binding.toPart().apply(requireNonNull(value)));
  }

  /**
   * Reads what {@link #encode} has made.
   *
   * @throws IllegalArgumentException if it cannot have made these bytes
   */
  @SuppressWarnings("unchecked")
  public T decode(byte[] bytes) {
    return (T) binding.fromPart().apply(shape().decode(requireNonNull(bytes)));
  }

  /** What the store records of it, such as {@code tuple(customer:string?,cents:long)}. */
  @Override
  public String toString() {
    return shape().toString();
  }

  Shape shape() {
    return binding.shape();
  }

  /** The order of the bytes. */
  Comparator<T> comparator() {
    return Comparator.comparing(this::encode, Arrays::compareUnsigned);
  }

  void requireOrder(String purpose) {
    if (shape() instanceof Shape.Custom) {
      throw new IllegalArgumentException(
          "The codec " + this + " does not keep order, so it cannot " + purpose);
    }
  }
}
