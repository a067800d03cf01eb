package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.assembly.Engine;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.read.KeyspaceReader;

/**
 * A named, ordered map within a store: what RocksDB calls a column family. Thread-safe, and valid
 * until the store closes.
 *
 * <p>Keys may have up to 64 KiB and values up to 256 MiB; both may be empty. Writes copy their
 * arguments, and throw as {@link Store#write(Batch, Durability)} does.
 */
public final class Keyspace extends View {
  private final Engine engine;
  private final int id;
  private final String name;

  Keyspace(Store store, int id, String name) {
    super(store, new KeyspaceReader(store.engine().state, store.engine().lookups, id, null));
    this.engine = store.engine();
    this.id = id;
    this.name = name;
  }

  /** The name that the keyspace was created with. */
  public String name() {
    return name;
  }

  /** Sets a key's value. */
  public void put(byte[] key, byte[] value) {
    engine.commits.write(id, key, requireNonNull(value, "value"));
  }

  /** Removes a key, if it is present. */
  public void delete(byte[] key) {
    engine.commits.write(id, key, null);
  }

  /**
   * Flushes, then rewrites a range into the last level, dropping what no snapshot or cursor can
   * see. Reads and writes go on meanwhile.
   */
  public void compact(Range range) {
    KeyRange keys = Bounds.of(range);
    engine.state.lifecycle().run(() -> engine.compactions.compact(id, keys));
  }

  /** Merges the tables of past flushes into the level beneath, so that reads search fewer runs. */
  public void compactTopLevel() {
    engine.state.lifecycle().run(() -> engine.compactions.compactTopLevel(id));
  }

  @Override
  public String toString() {
    return "Keyspace[" + name + "]";
  }

  /** The id, for a handle of the given store. */
  @SuppressWarnings("ReferenceEquality")
  int idIn(Store expected) {
    if (store != expected) {
      throw new IllegalArgumentException("The keyspace " + name + " belongs to another store");
    }
    engine.state.lifecycle().checkOpen();
    return id;
  }
}
