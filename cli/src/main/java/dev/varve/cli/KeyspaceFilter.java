package dev.varve.cli;

import dev.varve.Store;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The keyspace that a command on the whole store is asked about, if any. */
final class KeyspaceFilter {
  @Option(
      names = "--keyspace",
      paramLabel = "NAME",
      description = "A keyspace, which must exist (default: all).")
  private @Nullable String name;

  /** The names selected. */
  Set<String> select(Store store) {
    if (name == null) {
      return store.keyspaceNames();
    }
    KeyspaceOption.requireExisting(store, name);
    return Set.of(name);
  }
}
