package dev.varve.internal.entry;

import dev.varve.io.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** Copies values to where the caller wants them. Reusable, and holds on to nothing. */
public final class Destination implements ValueSink {
  private static final byte[] NO_ARRAY = {};

  private byte[] array = NO_ARRAY;
  private @Nullable MemorySegment segment;

  public byte[] copy(Entry entry) {
    byte[] value = new byte[entry.valueLength()];
    copy(entry, value);
    return value;
  }

  /** Returns the value's length, and copies it only if it fits. */
  public int copy(Entry entry, byte[] into) {
    if (entry.valueLength() <= into.length && !entry.tryCopyValue(into)) {
      array = into;
      try {
        entry.readValue(this);
      } finally {
        array = NO_ARRAY;
      }
    }
    return entry.valueLength();
  }

  public int copy(Entry entry, MemorySegment into) {
    if (entry.valueLength() <= into.byteSize()) {
      segment = into;
      try {
        entry.readValue(this);
      } finally {
        segment = null;
      }
    }
    return entry.valueLength();
  }

  @Override
  public void write(int offset, long address, int length) {
    if (segment != null) {
      Memory.copy(address, segment, offset, length);
    } else {
      Memory.copy(address, array, offset, length);
    }
  }

  @Override
  public void write(byte[] value, int valueLength) {
    if (segment != null) {
      MemorySegment.copy(value, 0, segment, ValueLayout.JAVA_BYTE, 0, valueLength);
    } else {
      System.arraycopy(value, 0, array, 0, valueLength);
    }
  }
}
