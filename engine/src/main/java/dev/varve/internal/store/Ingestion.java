package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileCopies;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.ForeignTable;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableCheck;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeptChanges;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.write.ChangeKeeper;
import dev.varve.internal.write.LogManager;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Adds external tables to a store as its newest writes, in one commit.
 *
 * <p>They enter level 0, which is searched after the memtables. So writes are paused and the
 * memtables are flushed first, or an older write would hide an ingested row.
 */
public final class Ingestion {
  /** Tables of one keyspace that do not overlap, and so can form a run. */
  private record Group(LiveKeyspace keyspace, List<TableInfo> tables) {}

  private final TableContext context;
  private final Views views;
  private final Lifecycle lifecycle;
  private final List<Path> adopted = new ArrayList<>();
  private final List<Group> groups = new ArrayList<>();

  /** For one call. */
  public Ingestion(TableContext context, Views views, Lifecycle lifecycle) {
    this.context = context;
    this.views = views;
    this.lifecycle = lifecycle;
  }

  /** Where files of one keyspace overlap, the later one wins. */
  public void ingest(LogManager logManager, Map<LiveKeyspace, List<Path>> files) {

    try {
      files.forEach((keyspace, paths) -> paths.forEach(path -> adopt(keyspace, path)));
      if (!groups.isEmpty()) {
        List<KeptChanges.Part> parts =
            logManager.keeper.isOn() ? keep(logManager.keeper) : List.of();
        // Keep drops out, since a drop's sequence number would make the memtable non-empty.
        logManager.drops.run(() -> logManager.withEmptyMemtables(() -> install(logManager, parts)));
      }
    } finally {
      adopted.forEach(context.directory()::discard);
    }
  }

  private void adopt(LiveKeyspace keyspace, Path file) {
    StoreDirectory directory = context.directory();
    long number = directory.newFileNumber();
    TableInfo info;
    try (OpenFile original = directory.unboundFileSystem().open(file, FileSystem.Mode.READ)) {
      long salt = ForeignTable.saltOf(original, file, context.pool());
      directory.names().adopt(StoreDirectory.Numbered.TABLE, number, salt);
      adopted.add(directory.file(StoreDirectory.Numbered.TABLE, number));
      if (isStaged(file)) {
        try (StoreDirectory staging = directory.other(requireNonNull(file.getParent()))) {
          staging.open();
          FileCopies.linkOrCopy(staging, file, directory, adopted.getLast(), context.pool());
        }
      } else {
        // Copy it. With a hard link, the caller could later overwrite the store's table.
        FileCopies.copy(original, directory, adopted.getLast(), context.pool());
      }
      info = ForeignTable.describe(context, number, salt);
      check(keyspace, file, info);
    } catch (CorruptionException e) {
      CorruptionException named =
          new CorruptionException(file, e.offset(), "it is not a sound table");
      named.addSuppressed(e); // It names the store's own copy of the file.
      throw named;
    } catch (IOException e) {
      throw Failures.of("Could not ingest " + file, e);
    }
    Group last = groups.isEmpty() ? null : groups.getLast();
    if (last != null
        && last.keyspace().equals(keyspace)
        && !info.range().start().isBefore(last.tables().getLast().range().limit())) {
      last.tables().add(info);
    } else {
      groups.add(new Group(keyspace, new ArrayList<>(List.of(info))));
    }
  }

  /** Whether a file lies in a staging folder of the store, and so is the store's own already. */
  private boolean isStaged(Path file) {
    Path store = context.directory().path().toAbsolutePath().normalize();
    Path table = file.toAbsolutePath().normalize();
    return table.startsWith(store)
        && table.getNameCount() > store.getNameCount() + 1
        && table.getName(store.getNameCount()).toString().startsWith(StoreDirectory.STAGING_PREFIX);
  }

  private void check(LiveKeyspace keyspace, Path file, TableInfo info) {
    if (info.maxSequence() != 0 || info.properties().blobs().size() > 0) {
      throw new IllegalArgumentException(file + " was not written by a bulk writer");
    }
    Table table = new Table(context, info, keyspace.settings(), List.of());
    try {
      TableCheck.verify(context, table, lifecycle::checkOpen);
    } finally {
      table.release();
    }
  }

  /**
   * Links the tables under second names for the change feed, and returns one part for each
   * keyspace.
   */
  private List<KeptChanges.Part> keep(ChangeKeeper keeper) {
    Map<LiveKeyspace, List<TableInfo>> byKeyspace = new LinkedHashMap<>();
    for (Group group : groups) {
      for (TableInfo table : group.tables()) {
        try {
          TableInfo kept = keeper.keep(table);
          adopted.add(KeptChanges.fileOf(kept).pathIn(context.directory()));
          byKeyspace.computeIfAbsent(group.keyspace(), _ -> new ArrayList<>()).add(kept);
        } catch (IOException e) {
          throw Failures.of("Could not keep a table for the change feed", e);
        }
      }
    }
    List<KeptChanges.Part> parts = new ArrayList<>();
    byKeyspace.forEach((keyspace, tables) -> {
      KeyRange range = tables.stream().map(TableInfo::range).reduce(KeyRange::span).orElseThrow();
      parts.add(
          new KeptChanges.Part(
              KeptChanges.Part.INGEST, keyspace.id(), keyspace.name(), range, List.copyOf(tables)));
    });
    return parts;
  }

  private void install(LogManager logManager, List<KeptChanges.Part> parts) {
    long sequence = views.current().sequence();
    long first = sequence + 1;
    List<Edit.Change> changes = new ArrayList<>();
    for (Group group : groups) {
      group.keyspace().checkLive();
      group.keyspace().gaps().clear();
      long run = context.directory().newFileNumber();
      sequence++;
      for (TableInfo table : group.tables()) {
        changes.add(
            new Edit.AddTable(
                group.keyspace().id(),
                0,
                run,
                table.asFile(table.number(), table.fileBytes(), sequence)));
      }
    }
    if (!parts.isEmpty()) {
      changes.add(Edit.Keep.of(first, sequence, parts));
    }
    Edit edit = new Edit(changes);
    adopted.clear(); // From here on the files belong to the edit.
    logManager.restart(edit, sequence);
  }
}
