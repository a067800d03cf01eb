package dev.varve.keys;

import static dev.varve.keys.KeyFormat.ASCENDING;
import static dev.varve.keys.KeyFormat.DESCENDING;
import static dev.varve.keys.KeyFormat.END;
import static dev.varve.keys.KeyFormat.ESCAPE;
import static dev.varve.keys.KeyFormat.ZERO;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Arrays;
import java.util.UUID;

/**
 * Builds a key that sorts by its first field, then by its second, and so on. The {@linkplain
 * dev.varve.keys package} gives the format.
 *
 * {@snippet :
 * byte[] key = KeyBuilder.start().addLong(42L).addString("login").addInstantDescending(time).build();
 *
 * // The logins of user 42, newest first. An event named "login-failed" is not among them.
 * Range logins = Range.prefix(KeyBuilder.start().addLong(42L).addString("login").build());
 *
 * // The events of user 42 whose names start with "log".
 * Range events = Range.prefix(KeyBuilder.start().addLong(42L).buildPrefix("log"));
 * }
 *
 * <p>A key does not record its types. Keys sort together only if each field has the same type and
 * direction in all of them.
 *
 * <p>Adding changes the builder, unless it throws. Building does not. Not thread-safe. Every method
 * throws {@code NullPointerException} for a null argument.
 */
public final class KeyBuilder {
  private byte[] bytes = new byte[32];
  private int length;

  private KeyBuilder() {}

  /** A builder with no fields. */
  public static KeyBuilder start() {
    return new KeyBuilder();
  }

  /** Adds a boolean, with false before true. */
  public KeyBuilder addBoolean(boolean value) {
    return putBoolean(value, ASCENDING);
  }

  /** Adds a boolean, with true before false. */
  public KeyBuilder addBooleanDescending(boolean value) {
    return putBoolean(value, DESCENDING);
  }

  /** Adds an int, least first. */
  public KeyBuilder addInt(int value) {
    return putInt(value, ASCENDING);
  }

  /** Adds an int, greatest first. */
  public KeyBuilder addIntDescending(int value) {
    return putInt(value, DESCENDING);
  }

  /** Adds a long, least first. */
  public KeyBuilder addLong(long value) {
    return putLong(value, ASCENDING);
  }

  /** Adds a long, greatest first. */
  public KeyBuilder addLongDescending(long value) {
    return putLong(value, DESCENDING);
  }

  /**
   * Adds a double in the order of {@link Double#compare}: -0.0 is before 0.0, and all NaNs are one
   * value after infinity.
   */
  public KeyBuilder addDouble(double value) {
    return putDouble(value, ASCENDING);
  }

  /** Adds a double in the reverse order of {@link #addDouble(double)}. */
  public KeyBuilder addDoubleDescending(double value) {
    return putDouble(value, DESCENDING);
  }

  /**
   * Adds a string in order of code points. Above U+FFFF that differs from {@link String#compareTo}.
   *
   * @throws IllegalArgumentException if it has an unpaired surrogate
   */
  public KeyBuilder addString(String value) {
    return putBytes(utf8(value), ASCENDING);
  }

  /**
   * Adds a string in the reverse order of {@link #addString(String)}.
   *
   * @throws IllegalArgumentException if it has an unpaired surrogate
   */
  public KeyBuilder addStringDescending(String value) {
    return putBytes(utf8(value), DESCENDING);
  }

  /** Adds bytes in the order of {@link Arrays#compareUnsigned(byte[], byte[])}. */
  public KeyBuilder addBytes(byte[] value) {
    return putBytes(value, ASCENDING);
  }

  /** Adds bytes in the reverse order of {@link #addBytes(byte[])}. */
  public KeyBuilder addBytesDescending(byte[] value) {
    return putBytes(value, DESCENDING);
  }

  /** Adds an instant to the nanosecond, earliest first. */
  public KeyBuilder addInstant(Instant value) {
    return putInstant(value, ASCENDING);
  }

  /** Adds an instant to the nanosecond, latest first. */
  public KeyBuilder addInstantDescending(Instant value) {
    return putInstant(value, DESCENDING);
  }

  /**
   * Adds a UUID in the order of its text. That differs from {@link UUID#compareTo}, which compares
   * signed halves.
   */
  public KeyBuilder addUuid(UUID value) {
    return putUuid(value, ASCENDING);
  }

  /** Adds a UUID in the reverse order of {@link #addUuid(UUID)}. */
  public KeyBuilder addUuidDescending(UUID value) {
    return putUuid(value, DESCENDING);
  }

  /**
   * The key, in a new array. It is also the prefix of exactly the keys that have these fields
   * first.
   */
  public byte[] build() {
    return Arrays.copyOf(bytes, length);
  }

  /**
   * The prefix of exactly the keys that have these fields, and then an ascending string that starts
   * with {@code start}.
   *
   * @throws IllegalArgumentException if {@code start} has an unpaired surrogate
   */
  public byte[] buildPrefix(String start) {
    return buildPrefix(utf8(start));
  }

  /** As {@link #buildPrefix(String)}, where the next field is ascending bytes. */
  public byte[] buildPrefix(byte[] start) {
    return buildUnended(start, ASCENDING);
  }

  /**
   * As {@link #buildPrefix(String)}, where the next field is a descending string.
   *
   * @throws IllegalArgumentException if {@code start} has an unpaired surrogate
   */
  public byte[] buildPrefixDescending(String start) {
    return buildPrefixDescending(utf8(start));
  }

  /** As {@link #buildPrefix(String)}, where the next field is descending bytes. */
  public byte[] buildPrefixDescending(byte[] start) {
    return buildUnended(start, DESCENDING);
  }

  private byte[] buildUnended(byte[] start, int direction) {
    int fieldsLength = length;
    byte[] prefix = putEscaped(start, direction).build();
    length = fieldsLength;
    return prefix;
  }

  private KeyBuilder putBoolean(boolean value, int direction) {
    return putByte(value ? 1 : 0, direction);
  }

  private KeyBuilder putInt(int value, int direction) {
    return putUnsigned(value ^ Integer.MIN_VALUE, Integer.BYTES, direction);
  }

  private KeyBuilder putLong(long value, int direction) {
    return putUnsigned(value ^ Long.MIN_VALUE, Long.BYTES, direction);
  }

  private KeyBuilder putDouble(double value, int direction) {
    return putUnsigned(KeyFormat.sortableBits(value), Long.BYTES, direction);
  }

  private KeyBuilder putBytes(byte[] value, int direction) {
    return putEscaped(value, direction).putByte(ESCAPE, direction).putByte(END, direction);
  }

  private KeyBuilder putInstant(Instant value, int direction) {
    return putLong(value.getEpochSecond(), direction)
        .putUnsigned(value.getNano(), Integer.BYTES, direction);
  }

  private KeyBuilder putUuid(UUID value, int direction) {
    return putUnsigned(value.getMostSignificantBits(), Long.BYTES, direction)
        .putUnsigned(value.getLeastSignificantBits(), Long.BYTES, direction);
  }

  private KeyBuilder putEscaped(byte[] value, int direction) {
    int zeros = 0;
    for (byte next : value) {
      zeros += next == ESCAPE ? 1 : 0;
    }
    int at = extend(Math.addExact(value.length, zeros));
    if (zeros == 0 && direction == ASCENDING) {
      System.arraycopy(value, 0, bytes, at, value.length);
      return this;
    }
    for (byte next : value) {
      bytes[at++] = (byte) (next ^ direction);
      if (next == ESCAPE) {
        bytes[at++] = (byte) (ZERO ^ direction);
      }
    }
    return this;
  }

  private KeyBuilder putUnsigned(long value, int width, int direction) {
    int at = extend(width);
    for (int i = 0; i < width; i++) {
      bytes[at + i] = (byte) ((value >>> ((width - 1 - i) * Byte.SIZE)) ^ direction);
    }
    return this;
  }

  private KeyBuilder putByte(int value, int direction) {
    return putUnsigned(value, 1, direction);
  }

  /** Makes room for more bytes, and returns where they go. */
  private int extend(int count) {
    int start = length;
    int end = Math.addExact(start, count);
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(end, end + end / 2));
    }
    length = end;
    return start;
  }

  private static byte[] utf8(String text) {
    CharBuffer chars = CharBuffer.wrap(text.toCharArray()); // An array is encoded in bulk.
    try {
      // String.getBytes would write '?' for an unpaired surrogate, and so make different keys
      // equal.
      ByteBuffer encoded = UTF_8.newEncoder().encode(chars);
      byte[] utf8 = new byte[encoded.remaining()];
      encoded.get(utf8);
      return utf8;
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException(
          "The string has an unpaired surrogate at index " + chars.position(), e);
    }
  }
}
