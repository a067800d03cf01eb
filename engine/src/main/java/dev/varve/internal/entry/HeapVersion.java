package dev.varve.internal.entry;

/** A version that was computed, or copied out of a cursor. */
public final class HeapVersion extends Version {
  private static final byte[] NO_VALUE = {};

  private final byte[] value;

  public HeapVersion(long sequence, int kind, long expiresAt, byte[] value) {
    this.sequence = sequence;
    this.kind = kind;
    this.expiresAt = expiresAt;
    this.valueLength = value.length;
    this.value = value;
  }

  public static HeapVersion copyOf(Version version) {
    return new HeapVersion(version.sequence, version.kind, version.expiresAt, version.copyValue());
  }

  public static HeapVersion tombstone(long sequence) {
    return new HeapVersion(sequence, Kind.DELETE, Expiry.NEVER, NO_VALUE);
  }

  @Override
  public void readValue(ValueSink sink) {
    sink.write(value);
  }
}
