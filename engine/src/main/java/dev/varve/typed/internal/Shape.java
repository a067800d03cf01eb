package dev.varve.typed.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.keys.KeyBuilder;
import dev.varve.keys.KeyReader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a codec's bytes, without its Java classes. The store records its text, such as
 * {@code tuple(customer:string?,cents:long)}, which {@link ShapeText} reads back.
 *
 * <p>It converts <em>parts</em>: a tuple is an {@code Object[]}, an enum constant its ordinal, and
 * a custom value its bytes. A field is laid out by {@link KeyBuilder}, so bytes sort as parts do.
 *
 * <pre>
 * string, bytes, custom(name)   as they are if they are a whole key or value, and else a field
 * uuid                          two long fields, the most significant first
 * any other scalar              a field of that type
 * enum(...)                     the ordinal, as an int field
 * tuple(...)                    the components, in order
 * descending(...)               the fields, with every bit inverted
 * </pre>
 *
 * <p>A string is in UTF-8.
 */
public sealed interface Shape {
  /** Appends a field that shows where it ends. */
  void write(KeyBuilder fields, Object part);

  Object read(KeyReader fields);

  /** The bytes of a whole key or value. */
  default byte[] encode(Object part) {
    KeyBuilder fields = KeyBuilder.start();
    write(fields, part);
    return fields.build();
  }

  /** Throws {@link IllegalArgumentException} for bytes that {@link #encode} cannot have made. */
  default Object decode(byte[] bytes) {
    KeyReader fields = KeyReader.of(bytes);
    return whole(read(fields), fields);
  }

  /** Whether a whole key or value is just the application's own text or bytes. */
  default boolean isPlain() {
    return this == Scalar.STRING || this == Scalar.BYTES || this instanceof Custom;
  }

  private static Object whole(Object part, KeyReader fields) {
    if (fields.hasRemaining()) {
      throw new IllegalArgumentException("It goes on after its last component");
    }
    return part;
  }

  /** A whole string or array of bytes is stored as it is, since its length shows its end. */
  enum Scalar implements Shape {
    BOOLEAN,
    INT,
    LONG,
    DOUBLE,
    STRING,
    BYTES,
    INSTANT,
    UUID;

    @Override
    public void write(KeyBuilder fields, Object part) {
      var _ =
          switch (this) {
            case BOOLEAN -> fields.addBoolean((Boolean) part);
            case INT -> fields.addInt((Integer) part);
            case LONG -> fields.addLong((Long) part);
            case DOUBLE -> fields.addDouble((Double) part);
            case STRING -> fields.addString((String) part);
            case BYTES -> fields.addBytes((byte[]) part);
            case INSTANT -> fields.addInstant((Instant) part);
            // As two signed halves, which is how UUID compares.
            case UUID ->
                fields
                    .addLong(((java.util.UUID) part).getMostSignificantBits())
                    .addLong(((java.util.UUID) part).getLeastSignificantBits());
          };
    }

    @Override
    public Object read(KeyReader fields) {
      return switch (this) {
        case BOOLEAN -> fields.readBoolean();
        case INT -> fields.readInt();
        case LONG -> fields.readLong();
        case DOUBLE -> fields.readDouble();
        // It was checked when it was written, and a second check would double the cost of a row.
        case STRING -> new String(fields.readBytes(), UTF_8);
        case BYTES -> fields.readBytes();
        case INSTANT -> fields.readInstant();
        case UUID -> new java.util.UUID(fields.readLong(), fields.readLong());
      };
    }

    @Override
    public byte[] encode(Object part) {
      return switch (this) {
        case STRING -> utf8((String) part);
        case BYTES -> ((byte[]) part).clone();
        default -> Shape.super.encode(part);
      };
    }

    @Override
    public Object decode(byte[] bytes) {
      return switch (this) {
        case STRING -> text(bytes);
        case BYTES -> bytes.clone();
        default -> Shape.super.decode(bytes);
      };
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }

    private static byte[] utf8(String text) {
      try {
        ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(text.toCharArray()));
        byte[] utf8 = new byte[encoded.remaining()];
        encoded.get(utf8);
        return utf8;
      } catch (CharacterCodingException e) {
        throw new IllegalArgumentException("The string has an unpaired surrogate", e);
      }
    }

    private static String text(byte[] utf8) {
      try {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(utf8)).toString();
      } catch (CharacterCodingException e) {
        throw new IllegalArgumentException("It is not UTF-8", e);
      }
    }
  }

  /** An enum, by the names of its constants in order. */
  record Choice(List<String> constants) implements Shape {
    @Override
    public void write(KeyBuilder fields, Object part) {
      fields.addInt((Integer) part);
    }

    @Override
    public Object read(KeyReader fields) {
      int ordinal = fields.readInt();
      if (ordinal < 0 || ordinal >= constants.size()) {
        throw new IllegalArgumentException(this + " has no constant number " + ordinal);
      }
      return ordinal;
    }

    @Override
    public String toString() {
      return constants.stream().map(ShapeText::escape).collect(joining(",", "enum(", ")"));
    }
  }

  /** One that may be null starts with a boolean that says whether it is not. */
  record Component(String name, Shape shape, boolean isNullable) {
    /** What a row that is older than the component has for it. */
    public @Nullable Object absent() {
      if (isNullable) {
        return null;
      }
      return switch ((Scalar) shape) {
        case BOOLEAN -> false;
        case INT -> 0;
        case LONG -> 0L;
        default -> 0.0;
      };
    }

    @Override
    public String toString() {
      return ShapeText.escape(name) + ":" + shape + (isNullable ? "?" : "");
    }

    private @Nullable Object read(KeyReader fields) {
      return !isNullable || fields.readBoolean() ? shape.read(fields) : null;
    }
  }

  /** A record. Fewer parts than it has components give the prefix of those that start so. */
  record Tuple(List<Component> components) implements Shape {
    @Override
    public void write(KeyBuilder fields, Object part) {
      @Nullable Object[] parts = (@Nullable Object[]) part;
      for (int i = 0; i < parts.length; i++) {
        Component component = components.get(i);
        Object value = parts[i];
        if (component.isNullable) {
          fields.addBoolean(value != null);
        }
        if (value != null) {
          component.shape.write(fields, value);
        }
      }
    }

    @Override
    public Object read(KeyReader fields) {
      return read(fields, /* mayBeOlder= */ false);
    }

    /** A row that ends early was written before the record gained its last components. */
    @Override
    public Object decode(byte[] bytes) {
      KeyReader fields = KeyReader.of(bytes);
      return whole(read(fields, /* mayBeOlder= */ true), fields);
    }

    @Override
    public String toString() {
      return components.stream().map(Component::toString).collect(joining(",", "tuple(", ")"));
    }

    private Object read(KeyReader fields, boolean mayBeOlder) {
      @Nullable Object[] parts = new Object[components.size()];
      for (int i = 0; i < parts.length; i++) {
        Component component = components.get(i);
        boolean isAbsent = mayBeOlder && !fields.hasRemaining();
        parts[i] = isAbsent ? component.absent() : component.read(fields);
      }
      return parts;
    }
  }

  /** The bytes of a field, inverted. It is only ever a whole key or value. */
  record Descending(Shape ascending) implements Shape {
    @Override
    public void write(KeyBuilder fields, Object part) {
      ascending.write(fields, part);
    }

    @Override
    public Object read(KeyReader fields) {
      return ascending.read(fields);
    }

    @Override
    public byte[] encode(Object part) {
      return inverted(Shape.super.encode(part));
    }

    @Override
    public Object decode(byte[] bytes) {
      byte[] plain = inverted(bytes);
      return ascending instanceof Tuple ? ascending.decode(plain) : Shape.super.decode(plain);
    }

    @Override
    public String toString() {
      return "descending(" + ascending + ")";
    }

    private static byte[] inverted(byte[] bytes) {
      byte[] result = new byte[bytes.length];
      for (int i = 0; i < bytes.length; i++) {
        result[i] = (byte) ~bytes[i];
      }
      return result;
    }
  }

  /** Bytes that the application's own functions make. */
  record Custom(String name) implements Shape {
    @Override
    public void write(KeyBuilder fields, Object part) {
      Scalar.BYTES.write(fields, part);
    }

    @Override
    public Object read(KeyReader fields) {
      return Scalar.BYTES.read(fields);
    }

    @Override
    public byte[] encode(Object part) {
      return (byte[]) part;
    }

    @Override
    public Object decode(byte[] bytes) {
      return bytes;
    }

    @Override
    public String toString() {
      return "custom(" + ShapeText.escape(name) + ")";
    }
  }
}
