package dev.varve.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;

/** Reads what {@link Encoder} wrote. Whatever does not fit throws {@link CorruptionException}. */
public final class Decoder {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final Path file;
  private final long fileOffset;
  private byte[] bytes;
  private int position;
  private int limit;

  /** Decodes the first {@code length} bytes of an array, which came from an offset of a file. */
  public Decoder(byte[] bytes, int length, Path file, long fileOffset) {
    this.bytes = bytes;
    this.limit = length;
    this.file = file;
    this.fileOffset = fileOffset;
  }

  /** Starts again on other bytes. */
  public void reset(byte[] newBytes, int length) {
    bytes = newBytes;
    position = 0;
    limit = length;
  }

  public byte[] array() {
    return bytes;
  }

  public boolean hasMore() {
    return position < limit;
  }

  public int remaining() {
    return limit - position;
  }

  public int getByte() {
    return bytes[skip(1)] & 0xff;
  }

  public long getLong() {
    return (long) LONG.get(bytes, skip(Long.BYTES));
  }

  /** A varint from 0 to {@code max}. */
  public long getVarint(long max) {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = getByte();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        if (value < 0 || value > max) {
          break;
        }
        return value;
      }
    }
    throw damaged("a number is out of range");
  }

  /** A size, count or file number. The bound leaves room to add them up. */
  public long getCount() {
    return getVarint(1L << 56);
  }

  public int getInt(int max) {
    return (int) getVarint(max);
  }

  public byte[] getBytes(int maxLength) {
    int length = getInt(maxLength);
    int start = skip(length);
    return Arrays.copyOfRange(bytes, start, start + length);
  }

  public String getString() {
    return new String(getBytes(Integer.MAX_VALUE), UTF_8);
  }

  /** Passes over {@code count} bytes, and returns where in the array they start. */
  public int skip(int count) {
    if (count > limit - position) {
      throw damaged("a field runs past the end of its record");
    }
    position += count;
    return position - count;
  }

  /** The tag of the next section, whose body {@link #getSection} then gives. */
  public int getTag() {
    return getInt(Integer.MAX_VALUE);
  }

  public Decoder getSection() {
    int length = getInt(Integer.MAX_VALUE);
    int start = skip(length);
    Decoder section = new Decoder(bytes, start + length, file, fileOffset);
    section.position = start;
    return section;
  }

  /**
   * Handles a section that this release does not know. One with an even tag is skipped. An odd tag
   * means that readers must understand the section, so the file is refused as a newer format.
   */
  public void skipUnknown(int tag) {
    if (tag % 2 == 1) {
      throw newerFormat("a required section with tag " + tag);
    }
  }

  public StoreException newerFormat(String what) {
    return Failures.newerFormat(file, what);
  }

  public CorruptionException damaged(String problem) {
    return new CorruptionException(file, fileOffset, problem);
  }
}
