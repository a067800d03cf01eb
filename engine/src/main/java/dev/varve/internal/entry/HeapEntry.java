package dev.varve.internal.entry;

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

  @Override
  public void readValue(ValueSink sink) {
    sink.write(value);
  }
}
