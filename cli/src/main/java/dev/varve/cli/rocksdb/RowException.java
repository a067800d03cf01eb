package dev.varve.cli.rocksdb;

/** One row cannot be copied. The message follows its key in a sentence. */
public final class RowException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final byte[] key;
  private final boolean isDamage;

  RowException(byte[] key, String predicate) {
    this(key, predicate, false);
  }

  RowException(byte[] key, String predicate, boolean isDamage) {
    super(predicate);
    this.key = key;
    this.isDamage = isDamage;
  }

  public byte[] key() {
    return key;
  }

  /** Whether the source is at fault, and not merely beyond what Varve holds. */
  public boolean isDamage() {
    return isDamage;
  }
}
