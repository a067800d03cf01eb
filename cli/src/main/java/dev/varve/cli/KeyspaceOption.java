package dev.varve.cli;

import dev.varve.Keyspace;
import dev.varve.Store;
import picocli.CommandLine.Option;

/** The keyspace that a command works on. */
final class KeyspaceOption {
  @Option(
      names = "--keyspace",
      paramLabel = "NAME",
      description = "The keyspace (default: ${DEFAULT-VALUE}).")
  private String name = "default";

  String name() {
    return name;
  }

  Keyspace openOrCreate(Store store) {
    return store.keyspace(name);
  }

  /** Opens the keyspace and creates none. */
  Keyspace openExisting(Store store) {
    requireExisting(store, name);
    return store.keyspace(name);
  }

  static void requireExisting(Store store, String name) {
    UsageException.require(
        store.keyspaceNames().contains(name),
        "no keyspace '" + name + "'; the store has " + store.keyspaceNames());
  }
}
