package dev.varve.internal.tools;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogFormat;
import dev.varve.internal.write.LogReplay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The writes in a store's logs: those that an open would replay, or after damage all that are
 * sound. The range deletes that a full disk sent to the manifest follow them.
 */
final class LoggedWrites implements AutoCloseable {
  static final long FILTER_SIZE_BYTES = 1 << 20;

  private final TableContext context;
  private final Inventory inventory;
  private final Findings findings;
  private final BatchReader writes = new BatchReader();
  private final Set<Integer> keyspaceIds = new HashSet<>();
  private final Memtable memtable;
  private final List<Edit.DeleteRange> unloggedDeletes;

  LoggedWrites(TableContext context, Inventory inventory, Findings findings) {
    this.context = context;
    this.inventory = inventory;
    this.findings = findings;
    Version version = inventory.version();
    long flushed = version == null ? 0 : version.flushed().lastSequence();
    unloggedDeletes = version == null ? List.of() : version.unloggedDeletes();
    memtable = new Memtable(context.pool(), FILTER_SIZE_BYTES, Version.NO_LOG, flushed);
  }

  void read() throws IOException {
    Version version = inventory.version();
    if (version != null && inventory.isTrusted()) {
      try {
        new LogReplay(context.directory(), context.pool(), version, RecordReader.Reads.CACHED)
            .replay(this::add)
            .forEach(this::refuseToDropSoundRecords);
        return;
      } catch (CorruptionException e) {
        findings.damageToAll(e);
      } catch (IOException e) {
        findings.damageToAll(Inventory.unreadable(context.directory().path(), e));
      }
    }
    for (long number : context.directory().list(StoreDirectory.Numbered.LOG)) {
      Path path = context.directory().file(StoreDirectory.Numbered.LOG, number);
      scavenge(context, path, number, version, findings, this::add);
    }
  }

  /** The writes to a keyspace, or null if there are none. */
  @Nullable EntryTree to(int keyspaceId) {
    return memtable.tree(keyspaceId);
  }

  /** The range deletes of a keyspace that are in no log and no table. */
  Stream<RangeDelete> unloggedDeletes(int keyspaceId) {
    return unloggedDeletes.stream()
        .filter(delete -> delete.keyspace() == keyspaceId)
        .map(delete -> new RangeDelete(delete.range(), delete.sequence()));
  }

  @Override
  public void close() {
    memtable.close();
  }

  private void refuseToDropSoundRecords(LogReplay.DroppedTail tail) {
    if (tail.records() > 0) {
      throw new CorruptionException(
          context.directory().file(StoreDirectory.Numbered.LOG, tail.log()),
          tail.offset(),
          "sound records follow a gap");
    }
  }

  /** Passes on every sound batch of a log, whatever lies between them. */
  static void scavenge(
      TableContext context,
      Path path,
      long number,
      @Nullable Version version,
      Findings findings,
      Consumer<Decoder> batches) {
    OptionalLong salt =
        version == null
            ? OptionalLong.empty()
            : OptionalLong.of(LogFormat.salt(version.identity().storeId(), number));
    try (RecordReader records =
        RecordReader.open(
            context.directory().fileSystem(),
            path,
            FileType.LOG,
            salt,
            context.pool(),
            RecordReader.Reads.FORGIVING)) {
      if (!records.hasSoundHeader()) {
        findings.damageToAll(new CorruptionException(path, 0, "the header is damaged"));
      }
      while (records.nextBeyondDamage()) {
        if (records.type() == LogFormat.BATCH) {
          batches.accept(records.payload());
        }
      }
    } catch (CorruptionException e) {
      findings.damageToAll(e);
    } catch (IOException e) {
      findings.damageToAll(Inventory.unreadable(path, e));
    }
  }

  /**
   * Adds a batch. It skips writes that it has already or that are in tables. It also skips those
   * from the first unlogged range delete on, which were never acknowledged.
   */
  private void add(Decoder batch) {
    writes.open(batch);
    while (writes.next()) {
      if (writes.sequence() > memtable.lastSequence()
          && (unloggedDeletes.isEmpty()
              || writes.sequence() < unloggedDeletes.getFirst().sequence())) {
        if (keyspaceIds.add(writes.keyspace())) {
          inventory.noteLogged(writes.keyspace());
        }
        memtable.add(writes);
        memtable.publish(writes.sequence());
      }
    }
  }
}
