package dev.varve.internal.entry;

import dev.varve.error.StoreException;

/**
 * Walks the keys of one memtable or sorted run, and the versions of each, newest first.
 *
 * <p>A move to a key lands on its newest version. After a move returns false only a seek is legal.
 */
public abstract class EntryCursor extends Entry {
  protected final Key key = new Key();

  /** Moves to the first key at or after {@code target}. */
  public abstract boolean seek(Key target);

  /** Moves to the last key before {@code limit}. */
  public abstract boolean seekBefore(Key limit);

  public abstract boolean next();

  public abstract boolean previous();

  /** Moves to the next older version of this key, or stays and returns false. */
  public abstract boolean older();

  /**
   * Moves on from a version above {@code ceiling} to the newest one that is not. If there is none
   * it returns false, and stays on the key.
   *
   * @param current the key that it is on, since a search for one key does not set {@link #key()}
   */
  public boolean skipNewer(Key current, long ceiling) {
    while (sequence > ceiling) {
      if (!older()) {
        return false;
      }
    }
    return true;
  }

  /** Passes the older versions of this key, and returns their number. Only a move may follow. */
  public long skipOlder() {
    long count = 0;
    while (older()) {
      count++;
    }
    return count;
  }

  /** The exception for something that cannot be, at the current row. */
  public StoreException damaged(String problem) {
    return new StoreException("At key " + key + ", " + problem);
  }

  /** The current key. It changes with the next move. */
  public final Key key() {
    return key;
  }
}
