package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Keyspace;
import dev.varve.Store;
import picocli.CommandLine.Option;

/** The keyspace that a command works on. */
final class KeyspaceOption {
  private static final int MAX_NAME_BYTES = 1024;

  @Option(
      names = "--keyspace",
      paramLabel = "NAME",
      description = "The keyspace (default: ${DEFAULT-VALUE}).")
  private String name = "default";

  /** For a command that may create the store, which must not be left behind by a bad name. */
  String nameToCreate() {
    int bytes = name.getBytes(UTF_8).length;
    UsageException.require(
        bytes >= 1 && bytes <= MAX_NAME_BYTES,
        "--keyspace must have from 1 to " + MAX_NAME_BYTES + " bytes");
    return name;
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
