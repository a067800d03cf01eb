package dev.varve.keys;

import static dev.varve.keys.KeyFormat.ASCENDING;
import static dev.varve.keys.KeyFormat.DESCENDING;
import static dev.varve.keys.KeyFormat.END;
import static dev.varve.keys.KeyFormat.ESCAPE;
import static dev.varve.keys.KeyFormat.ZERO;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Arrays;
import java.util.UUID;

/**
 * Reads the fields of a key from {@link KeyBuilder}, in the order, types and directions in which
 * they were added.
 *
 * {@snippet :
 * KeyReader fields = KeyReader.of(cursor.key());
 * long user = fields.readLong();
 * String event = fields.readString();
 * Instant time = fields.readInstantDescending();
 * }
 *
 * <p>Every {@code read} method throws {@link IllegalArgumentException}, and stays before the field,
 * if the builder could not have written the next bytes for that type and direction. A key does not
 * record its types, so reading the wrong one may also just give a wrong value.
 *
 * <p>Not thread-safe.
 */
public final class KeyReader {
  private static final long MAX_NANO = 999_999_999;

  private final byte[] key;
  private int position;
  private int fieldStart;

  private KeyReader(byte[] key) {
    this.key = key;
  }

  /**
   * A reader before the first field of a copy of {@code key}.
   *
   * @throws NullPointerException if the key is null
   */
  public static KeyReader of(byte[] key) {
    return new KeyReader(key.clone());
  }

  /** Whether any bytes follow the fields read so far. */
  public boolean hasRemaining() {
    return position < key.length;
  }

  /** Reads a field of {@link KeyBuilder#addBoolean(boolean)}. */
  public boolean readBoolean() {
    return nextBoolean(ASCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addBooleanDescending(boolean)}. */
  public boolean readBooleanDescending() {
    return nextBoolean(DESCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addInt(int)}. */
  public int readInt() {
    return nextInt(ASCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addIntDescending(int)}. */
  public int readIntDescending() {
    return nextInt(DESCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addLong(long)}. */
  public long readLong() {
    return nextLong(ASCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addLongDescending(long)}. */
  public long readLongDescending() {
    return nextLong(DESCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addDouble(double)}. */
  public double readDouble() {
    return nextDouble(ASCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addDoubleDescending(double)}. */
  public double readDoubleDescending() {
    return nextDouble(DESCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addString(String)}. */
  public String readString() {
    return nextString(ASCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addStringDescending(String)}. */
  public String readStringDescending() {
    return nextString(DESCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addBytes(byte[])}. */
  public byte[] readBytes() {
    return nextBytes(ASCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addBytesDescending(byte[])}. */
  public byte[] readBytesDescending() {
    return nextBytes(DESCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addInstant(Instant)}. */
  public Instant readInstant() {
    return nextInstant(ASCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addInstantDescending(Instant)}. */
  public Instant readInstantDescending() {
    return nextInstant(DESCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addUuid(UUID)}. */
  public UUID readUuid() {
    return nextUuid(ASCENDING);
  }

  /** Reads a field of {@link KeyBuilder#addUuidDescending(UUID)}. */
  public UUID readUuidDescending() {
    return nextUuid(DESCENDING);
  }

  private boolean nextBoolean(int direction) {
    long value = beginField(1, direction);
    if (value > 1) {
      throw malformed("is not a boolean");
    }
    return value == 1;
  }

  private int nextInt(int direction) {
    return (int) beginField(Integer.BYTES, direction) ^ Integer.MIN_VALUE;
  }

  private long nextLong(int direction) {
    return beginField(Long.BYTES, direction) ^ Long.MIN_VALUE;
  }

  private double nextDouble(int direction) {
    long bits = beginField(Long.BYTES, direction);
    double value = KeyFormat.fromSortableBits(bits);
    if (KeyFormat.sortableBits(value) != bits) {
      throw malformed("is a NaN other than the canonical one");
    }
    return value;
  }

  private String nextString(int direction) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(nextBytes(direction))).toString();
    } catch (CharacterCodingException _) {
      throw malformed("is not UTF-8");
    }
  }

  private byte[] nextBytes(int direction) {
    fieldStart = position;
    int zeros = 0;
    while (skipPastEscape(direction) == ZERO) {
      zeros++;
    }
    int end = position - 2;
    if (zeros == 0 && direction == ASCENDING) {
      return Arrays.copyOfRange(key, fieldStart, end);
    }
    byte[] value = new byte[end - fieldStart - zeros];
    for (int from = fieldStart, to = 0; from < end; to++) {
      value[to] = (byte) (key[from] ^ direction);
      from += value[to] == ESCAPE ? 2 : 1;
    }
    return value;
  }

  /** Returns the meaning of the next escape. */
  private int skipPastEscape(int direction) {
    byte escape = (byte) (ESCAPE ^ direction);
    int at = position;
    while (at < key.length && key[at] != escape) {
      at++;
    }
    position = at + 1;
    int meaning = (int) takeUnsigned(1, direction);
    if (meaning != ZERO && meaning != END) {
      throw malformed("has an unknown escape");
    }
    return meaning;
  }

  private Instant nextInstant(int direction) {
    long second = nextLong(direction);
    long nano = takeUnsigned(Integer.BYTES, direction);
    if (second < Instant.MIN.getEpochSecond()
        || second > Instant.MAX.getEpochSecond()
        || nano > MAX_NANO) {
      throw malformed("is not an instant");
    }
    return Instant.ofEpochSecond(second, nano);
  }

  private UUID nextUuid(int direction) {
    return new UUID(beginField(Long.BYTES, direction), takeUnsigned(Long.BYTES, direction));
  }

  /** Marks the start of a field, and takes the number that it starts with. */
  private long beginField(int width, int direction) {
    fieldStart = position;
    return takeUnsigned(width, direction);
  }

  private long takeUnsigned(int width, int direction) {
    if (width > key.length - position) {
      throw malformed("is cut short");
    }
    long value = 0;
    for (int i = 0; i < width; i++) {
      value = (value << Byte.SIZE) | (Byte.toUnsignedInt(key[position + i]) ^ direction);
    }
    position += width;
    return value;
  }

  /** Moves back before the field, and describes its problem. */
  private IllegalArgumentException malformed(String problem) {
    position = fieldStart;
    return new IllegalArgumentException(
        "The field at offset " + fieldStart + " of the key " + problem);
  }
}
