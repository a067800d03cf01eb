package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.List;

/** An entry that was computed, or copied out of a cursor. */
public final class HeapEntry extends Entry {
  private static final byte[] NO_VALUE = {};

  private final byte[] value;

  public HeapEntry(long sequence, int kind, long expiresAt, byte[] value) {
    this.sequence = sequence;
    this.kind = kind;
    this.expiresAt = expiresAt;
    this.valueLength = value.length;
    this.value = value;
  }

  public static HeapEntry copyOf(Entry entry) {
    return new HeapEntry(entry.sequence, entry.kind, entry.expiresAt, entry.copyValue());
  }

  public static HeapEntry tombstone(long sequence) {
    return new HeapEntry(sequence, Kind.DELETE, Expiry.NEVER, NO_VALUE);
  }

  /** Copies, so that a merger that changes its arguments and then throws does no harm. */
  public static List<byte[]> valuesOf(List<HeapEntry> entries) {
    List<byte[]> values = new ArrayList<>(entries.size());
    for (HeapEntry entry : entries) {
      values.add(entry.value.clone());
    }
    return values;
  }

  /** How many entries from the first on expire when it does. */
  public static int countExpiringTogether(List<HeapEntry> entries) {
    int count = 1;
    while (count < entries.size() && entries.get(count).expiresAt == entries.getFirst().expiresAt) {
      count++;
    }
    return count;
  }

  @Override
  public void readValue(ValueSink sink) {
    sink.write(value, value.length);
  }
}
