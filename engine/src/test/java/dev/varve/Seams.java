package dev.varve;

import dev.varve.internal.store.Engine;
import dev.varve.internal.store.Environment;
import dev.varve.options.Options;
import java.nio.file.Path;

/** Lets the tests of other packages reach what {@link Store} keeps to its own. */
public final class Seams {
  private Seams() {}

  /** Opens a store. Give it a budget of its own: the first store's environment serves them all. */
  public static Store open(Path directory, Options options, Environment environment) {
    return Store.open(directory, options, environment);
  }

  /** As {@link #open}, for a bulk writer. */
  public static BulkWriter bulkWriter(
      Path directory, Options options, String keyspace, Environment environment) {
    return BulkWriter.create(directory, options, keyspace, environment);
  }

  public static Engine engine(Store store) {
    return store.engine();
  }
}
