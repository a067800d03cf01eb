package dev.varve.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * Little-endian access to off-heap memory by address, with no object per access.
 *
 * <p>With native access an address is a real one, in a constant segment whose checks the JIT folds
 * away. Without it, an address names a slab of {@link SlabTable} and an offset. Either way callers
 * check their own bounds.
 */
public final class Memory {
  private static final MemorySegment EVERYTHING = everything();

  /** Whether addresses are real ones, fit to pass to the operating system. */
  static final boolean RAW = EVERYTHING.byteSize() > 0;

  private static final VarHandle BYTE = handle(JAVA_BYTE);
  private static final VarHandle INT = handle(ValueLayout.JAVA_INT_UNALIGNED);
  private static final VarHandle LONG = handle(ValueLayout.JAVA_LONG_UNALIGNED);

  private Memory() {}

  public static byte getByte(long address) {
    return (byte) BYTE.get(segment(address), offset(address));
  }

  public static int getInt(long address) {
    return (int) INT.get(segment(address), offset(address));
  }

  public static long getLong(long address) {
    return (long) LONG.get(segment(address), offset(address));
  }

  public static void putByte(long address, byte value) {
    BYTE.set(segment(address), offset(address), value);
  }

  public static void putInt(long address, int value) {
    INT.set(segment(address), offset(address), value);
  }

  public static void putLong(long address, long value) {
    LONG.set(segment(address), offset(address), value);
  }

  /** Copies between ranges that may overlap. */
  public static void copy(long from, long to, long length) {
    MemorySegment.copy(segment(from), offset(from), segment(to), offset(to), length);
  }

  public static void copy(byte[] from, int fromIndex, long to, int length) {
    MemorySegment.copy(from, fromIndex, segment(to), JAVA_BYTE, offset(to), length);
  }

  public static void copy(long from, byte[] to, int toIndex, int length) {
    MemorySegment.copy(segment(from), JAVA_BYTE, offset(from), to, toIndex, length);
  }

  public static void copy(long from, MemorySegment to, long toOffset, int length) {
    MemorySegment.copy(segment(from), offset(from), to, toOffset, length);
  }

  public static void fill(long address, long length, byte value) {
    segment(address).asSlice(offset(address), length).fill(value);
  }

  /** A new direct buffer over a range, for checksums, codecs and channels. */
  public static ByteBuffer asBuffer(long address, int length) {
    return segment(address).asSlice(offset(address), length).asByteBuffer();
  }

  private static MemorySegment segment(long address) {
    return RAW ? EVERYTHING : SlabTable.segment(address);
  }

  private static long offset(long address) {
    return RAW ? address : SlabTable.offset(address);
  }

  private static VarHandle handle(ValueLayout layout) {
    return layout.withOrder(LITTLE_ENDIAN).varHandle().withInvokeExactBehavior();
  }

  @SuppressWarnings("restricted")
  private static MemorySegment everything() {
    try {
      return MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    } catch (IllegalCallerException denied) {
      return MemorySegment.NULL;
    }
  }
}
