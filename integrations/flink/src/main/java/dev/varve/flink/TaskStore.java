package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.BulkWriter;
import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.memory.OpaqueMemoryResource;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store of one operator's subtask, with its folder and its share in the slot's budget. */
final class TaskStore implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskStore.class);
  private static final String RESOURCE = "state-varve-managed-memory";
  private static final long MIN_BUDGET_BYTES = 16L << 20;

  /** A budget frees its memory by itself, when its last store closes. */
  private record SlotBudget(Budget budget) implements AutoCloseable {
    @Override
    public void close() {}
  }

  final HeldClock clock;

  private final Path folder;
  private final OpaqueMemoryResource<SlotBudget> memory;
  private @Nullable Store store;

  TaskStore(KeyedStateBackendParameters<?> parameters) throws Exception {
    Environment environment = parameters.getEnv();
    Path parent = environment.getTaskManagerInfo().getTmpWorkingDirectory().toPath();
    folder = parent.resolve("varve-" + parameters.getJobID() + "-" + UUID.randomUUID());
    clock = new HeldClock(parameters.getTtlTimeProvider());
    memory =
        environment
            .getMemoryManager()
            .getSharedMemoryResourceForManagedMemory(
                RESOURCE, TaskStore::budgetOf, parameters.getManagedMemoryFraction());
  }

  /** Where the store is to be opened. A restore puts its files there first. */
  Path directory() {
    return folder.resolve("store");
  }

  /** A place for files that go with the store, on its file system. */
  Path scratch(String name) {
    return folder.resolve(name);
  }

  /** Flink replays from its last checkpoint, so a log would never be read. */
  Store open() {
    store = Store.open(directory(), options().withoutLog());
    return store;
  }

  Store openCheckpoint(Path directory) {
    return Store.open(directory, options().readOnly());
  }

  Store store() {
    return requireNonNull(store);
  }

  /** Whether a row is sure to fit into the memtables. */
  boolean fits(byte[] key, byte[] value) {
    return (long) key.length + value.length <= memory.getResourceHandle().budget.bytes() / 4;
  }

  /** Writes a row. One that may not fit into the memtables becomes a table of its own. */
  void put(Keyspace keyspace, byte[] key, byte[] value, @Nullable Instant expiry)
      throws IOException {
    if (!fits(key, value)) {
      ingest(keyspace, key, value, expiry);
    } else if (expiry == null) {
      keyspace.put(key, value);
    } else {
      keyspace.put(key, value, expiry);
    }
  }

  private void ingest(Keyspace keyspace, byte[] key, byte[] value, @Nullable Instant expiry)
      throws IOException {
    Path directory = scratch("large-row");
    try (BulkWriter writer = BulkWriter.create(directory, options(), keyspace.name())) {
      if (expiry == null) {
        writer.put(key, value);
      } else {
        writer.put(key, value, expiry);
      }
      keyspace.ingest(writer.finish());
    } finally {
      FileUtils.deleteDirectory(directory.toFile());
    }
  }

  @Override
  public void close() {
    try {
      if (store != null) {
        store.close();
      }
    } catch (StoreException e) {
      LOG.debug("The last writes to {} were not flushed, and are not needed", folder, e);
    } finally {
      IOUtils.closeQuietly(memory);
      try {
        FileUtils.deleteDirectory(folder.toFile());
      } catch (IOException e) {
        LOG.warn("Could not delete {}", folder, e);
      }
    }
  }

  private Options options() {
    return Options.defaults().withBudget(memory.getResourceHandle().budget).withClock(clock);
  }

  /** A local run divides 128 MiB among all cores, and should not fail for that. */
  private static SlotBudget budgetOf(long bytes) {
    if (bytes < MIN_BUDGET_BYTES) {
      LOG.warn(
          "A slot has {} bytes of managed memory for state, and Varve takes up to {}. Raise"
              + " taskmanager.memory.managed.size",
          bytes,
          MIN_BUDGET_BYTES);
    }
    return new SlotBudget(Budget.ofBytes(Math.max(bytes, MIN_BUDGET_BYTES)));
  }
}
