package dev.varve.internal.tools;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.compaction.RunWriter;
import dev.varve.internal.io.Checksums;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.policy.Ladder;
import dev.varve.internal.state.RecordedOptions;
import dev.varve.internal.store.DirectoryClaim;
import dev.varve.internal.store.MapKeyspaces;
import dev.varve.internal.table.Origin;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.ManifestWriter;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Version;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes all that is readable of a store into a new directory. It only reads the original. */
final class Salvage {
  private final TableContext context;
  private final StoreDirectory target;
  private final long storeId = Checksums.newSalt();
  private final Findings findings = new Findings();
  private final SortedMap<String, Long> keysByKeyspace = new TreeMap<>();
  private final List<Edit.Change> changes = new ArrayList<>();

  private Salvage(TableContext context, Path target) {
    this.context = context;
    this.target = context.directory().other(target);
    this.target.names().belongTo(storeId);
  }

  /** The target must be missing or empty. After a failure it is as it was. */
  static SalvageReport run(TableContext context, Path target) throws IOException {
    try (Closeable _ = DirectoryClaim.lock(context.directory(), /* shared= */ true)) {
      return new Salvage(context, target).run();
    }
  }

  private SalvageReport run() throws IOException {
    Inventory inventory = new Inventory(context, findings);
    try (LoggedWrites logs = new LoggedWrites(context, inventory, findings);
        DroppedWrites dropped = new DroppedWrites(context, inventory, findings);
        target) {
      logs.read();
      dropped.read();
      boolean created = target.createEmpty();
      DirectoryClaim.lock(target, /* shared= */ false);
      try {
        for (FoundKeyspace keyspace : inventory.keyspaces()) {
          salvage(keyspace, inventory, logs, dropped);
        }
        commit(inventory.version());
      } catch (Throwable e) {
        undo(created);
        throw e;
      }
    }
    return findings.report(keysByKeyspace, !inventory.isTrusted());
  }

  private void salvage(
      FoundKeyspace keyspace, Inventory inventory, LoggedWrites logs, DroppedWrites dropped)
      throws IOException {
    int id = keysByKeyspace.size();
    changes.add(new Edit.AddKeyspace(id, keyspace.name()));
    if (!keyspace.merger().isEmpty()) {
      changes.add(new Edit.SetMerger(id, keyspace.merger()));
    }
    changes.addAll(
        RecordedOptions.toRecord(keyspace.options(), KeyspaceInfo.empty(id, keyspace.name())));
    if (MapKeyspaces.isIndex(keyspace.name())) {
      keysByKeyspace.put(keyspace.name(), 0L);
      return;
    }
    TableSettings settings =
        TableSettings.of(
            Options.defaults(), KeyspaceOptions.defaults(), new Origin(keyspace.name(), id));
    try (RunWriter run = new RunWriter(target, context.pool(), settings, List.of());
        KeyspaceSalvage rows =
            new KeyspaceSalvage(context, inventory, findings, keyspace, dropped)) {
      keysByKeyspace.put(keyspace.name(), rows.writeTo(run, logs));
      long runId = target.newFileNumber();
      for (TableInfo table : run.finish()) {
        changes.add(new Edit.AddTable(id, Ladder.LAST_LEVEL, runId, table));
      }
    }
  }

  private void commit(@Nullable Version old) throws IOException {
    Version salvaged = Version.empty(storeId).apply(new Edit(changes));
    long lastSequence = salvaged.tables().mapToLong(TableInfo::maxSequence).max().orElse(0);
    target.sync();
    try (ManifestWriter manifest = new ManifestWriter(target, context.pool(), 0)) {
      manifest.replace(
          salvaged.apply(
              Edit.of(
                  new Edit.Identity(storeId, target.nextFileNumber() + 1, keysByKeyspace.size()),
                  new Edit.Flushed(lastSequence, Version.NO_LOG),
                  requireNonNullElse(old, salvaged).time())));
    }
  }

  private void undo(boolean createdDirectory) {
    target.discard(target.manifest());
    for (Edit.AddTable added : new Edit(changes).all(Edit.AddTable.class)) {
      target.discard(target.file(StoreDirectory.Numbered.TABLE, added.table().number()));
    }
    target.discard(target.lockFile());
    if (createdDirectory) {
      target.discard(target.path());
    }
  }
}
