package dev.varve.internal.state;

import dev.varve.error.StoreException;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the merger of each keyspace, and holds the options to what the manifest records. */
public final class Mergers {
  private Mergers() {}

  /** The one given in the options, else the built-in one of the recorded name, else null. */
  static @Nullable Merger resolve(Options options, KeyspaceInfo keyspace) {
    return given(options, keyspace.name()).or(() -> Merger.builtIn(keyspace.merger())).orElse(null);
  }

  /**
   * The changes that record mergers given for the first time.
   *
   * @throws StoreException if a keyspace is given a merger other than its recorded one
   */
  public static List<Edit.Change> toRecord(Options options, Collection<KeyspaceInfo> keyspaces) {
    List<Edit.Change> changes = new ArrayList<>();
    for (KeyspaceInfo keyspace : keyspaces) {
      String name = given(options, keyspace.name()).map(Merger::name).orElse(keyspace.merger());
      if (!name.equals(keyspace.merger())) {
        if (!keyspace.merger().isEmpty()) {
          throw new StoreException(
              "The keyspace "
                  + keyspace.name()
                  + " uses the merger "
                  + keyspace.merger()
                  + ", not "
                  + name);
        }
        changes.add(new Edit.SetMerger(keyspace.id(), name));
      }
    }
    return changes;
  }

  private static Optional<Merger> given(Options options, String keyspace) {
    return options.keyspaces().getOrDefault(keyspace, KeyspaceOptions.defaults()).merger();
  }
}
