package dev.varve.internal.entry;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** How a caller holds a key or a value. One code path serves both forms, and wraps neither. */
public abstract class ByteForm<T> {
  public static final ByteForm<byte[]> ARRAY = new OfArray();
  public static final ByteForm<MemorySegment> SEGMENT = new OfSegment();

  private ByteForm() {}

  public abstract long length(T bytes);

  /** Copies all the bytes into an array, which has room for them. */
  public abstract void copy(T bytes, byte[] into, int offset);

  /** A key as an array, which may be the caller's own. One that is too long is not copied. */
  public final byte[] keyArray(T key) {
    Limits.checkKey(length(key));
    return toArray(key);
  }

  /** The same for a value. */
  public final byte[] valueArray(T value) {
    Limits.check("A value", length(value), Limits.MAX_VALUE_BYTES);
    return toArray(value);
  }

  abstract byte[] toArray(T bytes);

  /** Copies the first {@code count} bytes of an array into the caller's memory. */
  public abstract void fill(T into, byte[] source, int count);

  /** Returns the length of a row's value, and copies it into the caller's memory if it fits. */
  public abstract int fill(T into, Entry row, Destination destination);

  private static final class OfArray extends ByteForm<byte[]> {
    @Override
    public long length(byte[] bytes) {
      return bytes.length;
    }

    @Override
    public void copy(byte[] bytes, byte[] into, int offset) {
      System.arraycopy(bytes, 0, into, offset, bytes.length);
    }

    @Override
    byte[] toArray(byte[] bytes) {
      return bytes;
    }

    @Override
    public void fill(byte[] into, byte[] source, int count) {
      System.arraycopy(source, 0, into, 0, count);
    }

    @Override
    public int fill(byte[] into, Entry row, Destination destination) {
      return destination.copy(row, into);
    }
  }

  private static final class OfSegment extends ByteForm<MemorySegment> {
    @Override
    public long length(MemorySegment bytes) {
      return bytes.byteSize();
    }

    @Override
    public void copy(MemorySegment bytes, byte[] into, int offset) {
      MemorySegment.copy(bytes, ValueLayout.JAVA_BYTE, 0, into, offset, (int) bytes.byteSize());
    }

    @Override
    byte[] toArray(MemorySegment bytes) {
      return bytes.toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public void fill(MemorySegment into, byte[] source, int count) {
      MemorySegment.copy(source, 0, into, ValueLayout.JAVA_BYTE, 0, count);
    }

    @Override
    public int fill(MemorySegment into, Entry row, Destination destination) {
      return destination.copy(row, into);
    }
  }
}
