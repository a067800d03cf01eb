package dev.varve.internal.read;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.ValueSink;
import dev.varve.io.Memory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Copies values to where the caller wants them. Reusable, and holds on to nothing. */
final class Destination implements ValueSink {
  private static final byte[] NO_ARRAY = {};

  private byte[] array = NO_ARRAY;
  private @Nullable MemorySegment segment;

  byte[] copy(EntryCursor entry) {
    byte[] value = new byte[entry.valueLength()];
    copy(entry, value);
    return value;
  }

  /** Returns the value's length, and copies it only if it fits. */
  int copy(EntryCursor entry, byte[] into) {
    if (entry.valueLength() <= into.length) {
      array = into;
      try {
        entry.readValue(this);
      } finally {
        array = NO_ARRAY;
      }
    }
    return entry.valueLength();
  }

  int copy(EntryCursor entry, MemorySegment into) {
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
}
