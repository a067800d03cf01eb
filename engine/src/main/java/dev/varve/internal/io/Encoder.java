package dev.varve.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;

/** Builds a byte string of little-endian words, varints and sections. */
public final class Encoder {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int MAX_VARINT_BYTES = 10;
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 16;

  private byte[] bytes;
  private int length;

  public Encoder() {
    this(64);
  }

  public Encoder(int capacity) {
    bytes = new byte[capacity];
  }

  /** The backing array, whose first {@link #length()} bytes count. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  /** Forgets everything after the first {@code keep} bytes. */
  public void truncate(int keep) {
    length = keep;
  }

  /** Grows now, so that the next {@code count} bytes cannot fail for lack of heap. */
  public void reserve(int count) {
    if (count > bytes.length - length) {
      long wanted = Math.max((long) length + count, bytes.length + (long) bytes.length / 2);
      bytes = Arrays.copyOf(bytes, (int) Math.min(wanted, MAX_ARRAY_BYTES));
    }
  }

  public Encoder putByte(int value) {
    reserve(1);
    bytes[length++] = (byte) value;
    return this;
  }

  public Encoder putLong(long value) {
    reserve(Long.BYTES);
    setLong(length, value);
    length += Long.BYTES;
    return this;
  }

  /** Overwrites a word that was put earlier. */
  public void setLong(int offset, long value) {
    LONG.set(bytes, offset, value);
  }

  /** Seven bits a byte, the lowest first. */
  public Encoder putVarint(long value) {
    reserve(MAX_VARINT_BYTES);
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      bytes[length++] = (byte) (rest | 0x80);
    }
    bytes[length++] = (byte) rest;
    return this;
  }

  /** A varint length, then the bytes. */
  public Encoder putBytes(byte[] source, int count) {
    int offset = putRoom(count);
    System.arraycopy(source, 0, bytes, offset, count);
    return this;
  }

  public Encoder putBytes(byte[] source) {
    return putBytes(source, source.length);
  }

  /** Puts a varint length and leaves room for that many bytes. Returns where they go. */
  public int putRoom(int count) {
    putVarint(count);
    reserve(count);
    length += count;
    return length - count;
  }

  public void append(Encoder other) {
    reserve(other.length);
    System.arraycopy(other.bytes, 0, bytes, length, other.length);
    length += other.length;
  }

  public Encoder putRange(byte[] start, byte[] limit) {
    return putBytes(start).putBytes(limit);
  }

  public Encoder putString(String text) {
    return putBytes(text.getBytes(UTF_8));
  }

  /**
   * Appends a section: a varint tag and a length-prefixed body. See {@link Decoder#skipUnknown} for
   * what tags mean. A later release may add fields at the end of a body that is not a list, and
   * older readers ignore them.
   */
  public Encoder putSection(int tag, Consumer<Encoder> body) {
    Encoder section = new Encoder();
    body.accept(section);
    return putVarint(tag).putBytes(section.bytes, section.length);
  }
}
