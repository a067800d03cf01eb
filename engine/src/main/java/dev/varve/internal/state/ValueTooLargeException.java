package dev.varve.internal.state;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Key;

/** Says that the operands of a key come to a value above the limit. The key has a row. */
public final class ValueTooLargeException extends StoreException {
  private static final long serialVersionUID = 1;

  public ValueTooLargeException(LiveKeyspace keyspace, Key key, long limitBytes) {
    super(
        "The merged value of key "
            + key
            + " in the keyspace "
            + keyspace.name()
            + " is too large: a value may have at most "
            + limitBytes
            + " bytes. Put or delete the key to read it again");
  }
}
