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
 *
 * <p>The local variables of the accessors make their frames too large for C1 to inline. Until C2
 * has compiled a caller, it then calls a compiled accessor, and does not carry its own profiled
 * copy of the JDK's twenty methods behind each access. A new JVM warms up sooner for it.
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
    MemorySegment segment = segment(address);
    long offset = offset(address);
    return (byte) BYTE.get(segment, offset);
  }

  public static int getInt(long address) {
    MemorySegment segment = segment(address);
    long offset = offset(address);
    return (int) INT.get(segment, offset);
  }

  public static long getLong(long address) {
    MemorySegment segment = segment(address);
    long offset = offset(address);
    return (long) LONG.get(segment, offset);
  }

  public static void putByte(long address, byte value) {
    MemorySegment segment = segment(address);
    long offset = offset(address);
    BYTE.set(segment, offset, value);
  }

  public static void putInt(long address, int value) {
    MemorySegment segment = segment(address);
    long offset = offset(address);
    INT.set(segment, offset, value);
  }

  public static void putLong(long address, long value) {
    MemorySegment segment = segment(address);
    long offset = offset(address);
    LONG.set(segment, offset, value);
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
