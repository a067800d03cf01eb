package dev.varve.internal.store;

import dev.varve.internal.compaction.RunWriter;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.version.TableInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Writes rows that arrive in key order to tables in a directory of their own. */
public final class BulkTables implements AutoCloseable {
  private final StoreDirectory directory;
  private final RunWriter run;
  private final Key key = new Key();
  private final Key previous = new Key();
  private boolean hasRows;
  private boolean ended;

  public BulkTables(StoreDirectory directory, PagePool pool, TableSettings settings)
      throws IOException {
    this.directory = directory;
    directory.createEmpty();
    run = new RunWriter(directory, pool, settings, List.of());
  }

  public void add(int kind, byte[] keyBytes, byte[] value, long expiresAt) {
    checkOpen();
    Limits.checkKey(keyBytes.length);
    Limits.check("A value", value.length, Limits.MAX_VALUE_BYTES);
    key.set(keyBytes, 0, keyBytes.length);
    if (hasRows && !previous.isBefore(key)) {
      throw new IllegalArgumentException("Keys must ascend, but " + key + " follows " + previous);
    }
    try {
      run.beginKey(key);
      run.add(key, new HeapEntry(0, kind, expiresAt, value), 0, null);
    } catch (IOException | RuntimeException e) {
      close();
      throw Failures.of("Could not write a table in " + directory.path(), e);
    } catch (Error e) {
      close(); // The table may hold half a row.
      throw e;
    }
    previous.set(key);
    hasRows = true;
  }

  /** Returns the files, in key order. */
  public List<Path> finish() {
    checkOpen();
    try (BulkTables _ = this) {
      List<TableInfo> tables = run.finish();
      directory.sync();
      return tables.stream()
          .map(table -> directory.file(StoreDirectory.Numbered.TABLE, table.number()))
          .toList();
    } catch (IOException e) {
      throw Failures.of("Could not write a table in " + directory.path(), e);
    }
  }

  /** Deletes the files, unless they were finished. */
  @Override
  public void close() {
    ended = true;
    run.close();
  }

  private void checkOpen() {
    if (ended) {
      throw Failures.closed("bulk writer");
    }
  }
}
