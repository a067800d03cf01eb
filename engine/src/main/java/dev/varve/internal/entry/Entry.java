package dev.varve.internal.entry;

/** One write to a key. */
public abstract class Entry {
  // Fields and not methods: merging reads them for every row, whatever the source.
  protected long sequence;
  protected int kind;
  protected long expiresAt;
  protected int valueLength;

  public abstract void readValue(ValueSink sink);

  /** Copies a value that lies in one piece to an array that holds it, or else returns false. */
  protected boolean tryCopyValue(byte[] into) {
    return false;
  }

  public final long sequence() {
    return sequence;
  }

  public final int kind() {
    return kind;
  }

  public final long expiresAt() {
    return expiresAt;
  }

  public final int valueLength() {
    return valueLength;
  }

  public final byte[] copyValue() {
    return new Destination().copy(this);
  }
}
