package dev.varve.internal.compaction;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.table.TableBuffers;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.table.TableWriter;
import dev.varve.internal.tree.TableInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes entries as a run of tables. Closing it deletes them, unless they were handed over. */
final class RunWriter implements AutoCloseable {
  private final StoreDirectory directory;
  private final TableSettings settings;
  private final TableBuffers buffers;
  private final List<Path> files = new ArrayList<>();
  private final List<TableInfo> finished = new ArrayList<>();
  private @Nullable TableWriter table;

  RunWriter(TableContext context, TableSettings settings) {
    this.directory = context.directory();
    this.settings = settings;
    this.buffers = new TableBuffers(context.pool(), settings.compression());
  }

  void add(EntryCursor entry, long sequence) throws IOException {
    TableWriter current = table;
    if (current == null) {
      long number = directory.newFileNumber();
      files.add(directory.file(StoreDirectory.Numbered.TABLE, number));
      current = new TableWriter(directory.fileSystem(), files.getLast(), number, settings, buffers);
      table = current;
    }
    current.add(entry, sequence);
  }

  /** Ends a full table. Only between keys: the versions of one never straddle two tables. */
  void endKey() throws IOException {
    if (table != null && table.bytes() >= settings.tuning().tableBytes()) {
      endTable();
    }
  }

  /** Syncs the last table and hands all of them over. */
  List<TableInfo> finish() throws IOException {
    endTable();
    files.clear();
    return finished;
  }

  @Override
  public void close() {
    if (table != null) {
      table.close();
      table = null;
    }
    files.forEach(directory::discard);
    files.clear();
    buffers.close();
  }

  private void endTable() throws IOException {
    if (table != null) {
      finished.add(table.finish());
      table.close();
      table = null;
    }
  }
}
