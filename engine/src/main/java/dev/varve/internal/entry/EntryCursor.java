package dev.varve.internal.entry;

/**
 * Walks the keys of one memtable or sorted run, and the versions of each, newest first.
 *
 * <p>A move to a key lands on its newest version. After a move returns false only a seek is legal.
 */
public abstract class EntryCursor {
  // Fields and not methods: merging reads them for every row, whatever the kind of cursor.
  protected final Key key = new Key();
  protected long sequence;
  protected int kind;
  protected long expiresAt;
  protected int valueLength;

  /** Moves to the first key at or after {@code target}. */
  public abstract boolean seek(Key target);

  /** Moves to the last key before {@code limit}. */
  public abstract boolean seekBefore(Key limit);

  public abstract boolean next();

  public abstract boolean previous();

  /** Moves to the next older version of this key, or stays and returns false. */
  public abstract boolean older();

  public abstract void readValue(ValueSink sink);

  /** The current key. It changes with the next move. */
  public final Key key() {
    return key;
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
}
