package dev.varve.internal.entry;

import dev.varve.io.Memory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A reusable key, ordered as unsigned bytes. Its array has a spare word at the end, so every
 * operation works on eight bytes at a time. Keys that describe a table or a range are never
 * changed.
 */
public final class Key implements Comparable<Key> {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** The least key. */
  public static final Key START = of(new byte[0]);

  /** A bound above every key. */
  public static final Key END = end();

  private byte[] bytes;
  private int length;

  public Key() {
    this(32);
  }

  private Key(int capacity) {
    bytes = new byte[capacity + Long.BYTES];
  }

  public static Key of(byte[] bytes) {
    return new Key(bytes.length).set(bytes, 0, bytes.length);
  }

  public int length() {
    return length;
  }

  /** The backing array, whose first {@link #length()} bytes are the key. */
  public byte[] array() {
    return bytes;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes, length);
  }

  public Key copy() {
    return new Key(length).set(this);
  }

  /** A new key that is the least one above this. */
  public Key successor() {
    return new Key(length + 1).set(this).increment();
  }

  public Key set(Key other) {
    return set(other.bytes, 0, other.length);
  }

  public Key set(byte[] source, int from, int count) {
    resize(count);
    System.arraycopy(source, from, bytes, 0, count);
    return this;
  }

  public <T> Key set(ByteForm<T> form, T source) {
    resize((int) form.length(source));
    form.copy(source, bytes, 0);
    return this;
  }

  /** Becomes the least key above itself. */
  public Key increment() {
    resize(length + 1);
    bytes[length - 1] = 0;
    return this;
  }

  /** Keeps the first {@code keep} bytes and appends {@code count} from memory. */
  public void load(int keep, long address, int count) {
    resize(keep + count);
    // Written out for the usual lengths, which a loop would take longer to set up than to copy.
    byte[] target = bytes;
    WORD.set(target, keep, wordAt(address));
    if (count > Long.BYTES) {
      WORD.set(target, keep + Long.BYTES, wordAt(address + Long.BYTES));
      for (int i = 2 * Long.BYTES; i < count; i += Long.BYTES) {
        WORD.set(target, keep + i, wordAt(address + i));
      }
    }
  }

  /** The eight bytes from {@code offset}, padded with zeros, as a number that orders like them. */
  public long head(int offset) {
    return head(offset, length);
  }

  /** As {@link #head(int)}, for the key's first {@code end} bytes. */
  long head(int offset, int end) {
    int remaining = end - offset;
    if (remaining >= Long.BYTES) {
      return word(offset);
    }
    return remaining <= 0 ? 0 : word(offset) & ~(-1L >>> (remaining * Byte.SIZE));
  }

  /** How many leading bytes this shares with another key. */
  public int sharedPrefix(Key other) {
    int common = Math.min(length, other.length);
    for (int i = 0; i < common; i += Long.BYTES) {
      long difference = word(i) ^ other.word(i);
      if (difference != 0) {
        return Math.min(common, i + leadingZeroBytes(difference));
      }
    }
    return common;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public int compareTo(Key other) {
    if (this == other) {
      return 0; // An open range compares END with itself, and END is longer than any key.
    }
    // The first word usually decides, and a loop takes longer to set up than that does.
    int common = Math.min(length, other.length);
    int at = 0;
    long mine = word(0);
    long theirs = other.word(0);
    while (mine == theirs && (at += Long.BYTES) < common) {
      mine = word(at);
      theirs = other.word(at);
    }
    return at + leadingZeroBytes(mine ^ theirs) < common
        ? Long.compareUnsigned(mine, theirs)
        : length - other.length;
  }

  /** Compares this key's bytes in {@code [from, to)} with {@code count} bytes of memory. */
  public int compareTo(int from, int to, long address, int count) {
    int common = Math.min(to - from, count);
    for (int i = 0; i < common; i += Long.BYTES) {
      long mine = word(from + i);
      long theirs = wordAt(address + i);
      if (mine != theirs && i + leadingZeroBytes(mine ^ theirs) < common) {
        return Long.compareUnsigned(mine, theirs);
      }
    }
    return to - from - count;
  }

  public boolean isBefore(Key other) {
    return compareTo(other) < 0;
  }

  /** Eight bytes of memory as a number that orders like them. */
  public static long wordAt(long address) {
    return Long.reverseBytes(Memory.getLong(address));
  }

  public static Key min(Key a, Key b) {
    return b.isBefore(a) ? b : a;
  }

  public static Key max(Key a, Key b) {
    return a.isBefore(b) ? b : a;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && length == key.length && compareTo(key) == 0;
  }

  @Override
  public int hashCode() {
    return (int) KeyHash.of(this);
  }

  @Override
  public String toString() {
    return HexFormat.of().formatHex(bytes, 0, Math.min(length, 32)) + (length > 32 ? "..." : "");
  }

  private long word(int offset) {
    return (long) WORD.get(bytes, offset);
  }

  private void resize(int newLength) {
    if (newLength > bytes.length - Long.BYTES) {
      bytes = Arrays.copyOf(bytes, newLength + newLength / 2 + Long.BYTES);
    }
    length = newLength;
  }

  private static int leadingZeroBytes(long word) {
    return Long.numberOfLeadingZeros(word) >>> 3;
  }

  private static Key end() {
    byte[] ones = new byte[Limits.MAX_KEY_BYTES + 1];
    Arrays.fill(ones, (byte) 0xff);
    return of(ones);
  }
}
