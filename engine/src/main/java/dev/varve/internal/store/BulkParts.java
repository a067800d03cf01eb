package dev.varve.internal.store;

import dev.varve.internal.block.Codecs;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.table.Origin;
import dev.varve.internal.table.TableSettings;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.nio.file.Path;

/** The wired parts of a bulk writer, which takes its buffers from a budget like a store. */
public final class BulkParts implements AutoCloseable {
  public final BulkTables tables;

  private final Teardown teardown;

  private BulkParts(BulkTables tables, Teardown teardown) {
    this.tables = tables;
    this.teardown = teardown;
  }

  public static BulkParts open(
      Path directory, Options options, String keyspace, Environment environment) {
    KeyspaceOptions own = options.keyspaces().getOrDefault(keyspace, KeyspaceOptions.defaults());
    TableSettings settings = TableSettings.of(options, own, new Origin(keyspace, Origin.BULK));
    if (settings.compression() == Compression.ZSTD) {
      Codecs.requireZstd();
    }
    return Teardown.build(
        "Could not write tables in " + directory,
        teardown -> {
          PagePool pool = teardown.add(SharedResources.acquire(options.budget(), environment)).pool;
          StoreDirectory target =
              teardown.add(new StoreDirectory(environment.fileSystem(), directory));
          return new BulkParts(teardown.add(new BulkTables(target, pool, settings)), teardown);
        });
  }

  @Override
  public void close() {
    teardown.close();
  }
}
