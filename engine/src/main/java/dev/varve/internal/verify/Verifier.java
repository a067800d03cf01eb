package dev.varve.internal.verify;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.manifest.ManifestReader;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableCheck;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.wal.LogReplay;
import dev.varve.internal.write.WriteHead;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** Reads the manifest, the logs and every table from disk, and throws on any damage. */
public final class Verifier {
  private final StoreState state;
  private final WriteHead head;

  public Verifier(StoreState state, WriteHead head) {
    this.state = state;
    this.head = head;
  }

  public void verify() {
    head.betweenWrites(() -> state.installer().whilePaused(this::verifyManifestAndLogs));
    List<Table> tables = retainTables();
    try {
      tables.forEach(
          table -> TableCheck.verify(state.tables(), table, state.lifecycle()::checkOpen));
    } finally {
      tables.forEach(Table::release);
    }
  }

  /** Unlike recovery, this knows what the files must hold, so it accepts no torn tail. */
  private void verifyManifestAndLogs() {
    if (state.health().inOutage()) {
      return; // Both are known to be unsound, and are about to be replaced.
    }
    ReadView view = state.views().current();
    StoreDirectory directory = state.directory();
    try {
      if (!ManifestReader.read(directory, state.pool(), new Counters()).equals(view.catalog())) {
        throw new CorruptionException(directory.manifest(), 0, "an edit has been lost");
      }
      Catalog expected = view.catalog().apply(Edit.of(head.log().end()));
      new LogReplay(directory, state.pool(), new Counters(), expected).replay(_ -> {});
    } catch (NoSuchFileException e) {
      throw new CorruptionException(directory.manifest(), 0, "the file is missing");
    } catch (IOException e) {
      throw Failures.of("Could not verify " + directory.path(), e);
    }
  }

  private List<Table> retainTables() {
    int slot = state.views().enter();
    try {
      List<Table> tables = List.copyOf(state.views().current().tables().all());
      tables.forEach(Table::retain);
      return tables;
    } finally {
      state.views().exit(slot);
    }
  }
}
