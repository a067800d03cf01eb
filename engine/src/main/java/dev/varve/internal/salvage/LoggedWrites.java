package dev.varve.internal.salvage;

import dev.varve.error.CorruptionException;
import dev.varve.internal.batch.BatchReader;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.log.RecordReader;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.wal.LogFormat;
import dev.varve.internal.wal.LogReplay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The writes in a store's logs: those that an open would replay, or after damage all that are
 * sound.
 */
final class LoggedWrites implements AutoCloseable {
  private static final long FILTER_SIZE_BYTES = 1 << 20;

  private final TableContext context;
  private final Inventory inventory;
  private final Findings findings;
  private final BatchReader writes = new BatchReader();
  private final Set<Integer> keyspaceIds = new HashSet<>();
  private final Memtable memtable;

  LoggedWrites(TableContext context, Inventory inventory, Findings findings) {
    this.context = context;
    this.inventory = inventory;
    this.findings = findings;
    Catalog catalog = inventory.catalog();
    long flushed = catalog == null ? 0 : catalog.flushed().lastSequence();
    memtable = new Memtable(context.pool(), FILTER_SIZE_BYTES, Catalog.NO_LOG, flushed);
  }

  void read() throws IOException {
    Catalog catalog = inventory.catalog();
    if (catalog != null && inventory.isTrusted()) {
      try {
        new LogReplay(context.directory(), context.pool(), new Counters(), catalog)
            .replay(this::add);
        return;
      } catch (CorruptionException e) {
        findings.damageToAll(e);
      } catch (IOException e) {
        findings.damageToAll(Inventory.unreadable(context.directory().path(), e));
      }
    }
    for (long number : context.directory().list(StoreDirectory.Numbered.LOG)) {
      scavenge(number, catalog);
    }
  }

  /** The writes to a keyspace, or null if there are none. */
  @Nullable EntryTree to(int keyspaceId) {
    return memtable.tree(keyspaceId);
  }

  @Override
  public void close() {
    memtable.close();
  }

  private void scavenge(long number, @Nullable Catalog catalog) {
    Path path = context.directory().file(StoreDirectory.Numbered.LOG, number);
    OptionalLong salt =
        catalog == null
            ? OptionalLong.empty()
            : OptionalLong.of(LogFormat.salt(catalog.identity().storeId(), number));
    try (RecordReader records =
        RecordReader.openDamaged(
            context.directory().fileSystem(), path, FileType.LOG, salt, context.pool())) {
      if (!records.hasSoundHeader()) {
        findings.damageToAll(new CorruptionException(path, 0, "the header is damaged"));
      }
      while (records.nextBeyondDamage()) {
        if (records.type() == LogFormat.BATCH) {
          add(records.payload());
        }
      }
    } catch (CorruptionException e) {
      findings.damageToAll(e);
    } catch (IOException e) {
      findings.damageToAll(Inventory.unreadable(path, e));
    }
  }

  /** Passes over writes that it has already, or that are known to be in tables. */
  private void add(Decoder batch) {
    writes.open(batch);
    while (writes.next()) {
      if (writes.sequence() > memtable.lastSequence()) {
        if (keyspaceIds.add(writes.keyspace())) {
          inventory.noteLogged(writes.keyspace());
        }
        memtable.add(writes);
        memtable.publish(writes.sequence());
      }
    }
  }
}
