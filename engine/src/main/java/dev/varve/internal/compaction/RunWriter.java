package dev.varve.internal.compaction;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.policy.OutputFormat;
import dev.varve.internal.policy.TableCutter;
import dev.varve.internal.table.BlobPointer;
import dev.varve.internal.table.TableBuffers;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.table.TableWriter;
import dev.varve.internal.version.TableInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes entries as a run of tables. Closing it deletes them, unless they were handed over. */
public final class RunWriter implements AutoCloseable {
  /**
   * This many bytes of separated values count as one byte of the table. That bounds the values that
   * a rewrite of one table may have to copy.
   */
  private static final int BLOB_BYTES_PER_TABLE_BYTE = 32;

  /**
   * A table ends once its summary would take this much heap, since a summary is loaded whole. That
   * takes keys of many kilobytes. Range deletes end a table at half of this, which is about 10,000.
   */
  private static final long MAX_SUMMARY_HEAP_BYTES = 4 << 20;

  private final StoreDirectory directory;
  private final TableCutter cutter;
  private final TableSettings settings;
  private final TableBuffers buffers;
  private final List<Path> files = new ArrayList<>();
  private final List<TableInfo> finished = new ArrayList<>();
  private Fragments rangeDeletes = Fragments.NONE;
  private @Nullable TableWriter table;
  private long finishedBytes;

  /** Where the current table's share of the range deletes begins. */
  private Key tableStart = Key.START;

  public RunWriter(
      StoreDirectory directory,
      PagePool pool,
      TableSettings settings,
      List<OutputFormat.Cut> cuts) {
    this.directory = directory;
    this.cutter = new TableCutter(cuts, settings.tuning().tableBytes());
    this.settings = settings;
    this.buffers = new TableBuffers(pool, settings);
  }

  /**
   * Ends the current table if it is full or at a cut. Call it only before a new key, since the
   * versions of one key must stay in one table.
   */
  public void beginKey(Key key) throws IOException {
    long bytes = table == null ? 0 : table.bytes() + table.blobBytes() / BLOB_BYTES_PER_TABLE_BYTE;
    if (cutter.endsBefore(key, bytes)
        || (table != null && table.summaryHeapBytes() >= MAX_SUMMARY_HEAP_BYTES)) {
      endTable(key.copy());
    }
  }

  /**
   * Adds the range deletes from a key on. They must lie beyond all earlier deletes, and the key
   * must be above all keys so far.
   */
  public void addRangeDeletes(Key from, Fragments more) throws IOException {
    if (!more.isEmpty()) {
      Fragments unwritten = rangeDeletes.clip(new KeyRange(tableStart, Key.END));
      if (unwritten.heapBytes() >= MAX_SUMMARY_HEAP_BYTES / 2) {
        endTable(from);
        unwritten = Fragments.NONE;
      }
      rangeDeletes = unwritten.and(more);
    }
  }

  public void add(Key key, Entry entry, long sequence, @Nullable BlobPointer blob)
      throws IOException {
    table().add(key, entry, sequence, blob);
  }

  /** The size of the tables so far. */
  long bytes() {
    return finishedBytes + (table == null ? 0 : table.bytes());
  }

  /** Syncs the last table and hands all of them over. */
  public List<TableInfo> finish() throws IOException {
    endTable(Key.END);
    files.clear();
    return finished;
  }

  @Override
  public void close() {
    try (buffers) {
      closeTable();
      while (!files.isEmpty()) {
        directory.discard(files.removeLast());
      }
    }
  }

  private TableWriter table() throws IOException {
    if (table == null) {
      long number = directory.newFileNumber();
      files.add(directory.file(StoreDirectory.Numbered.TABLE, number));
      table = new TableWriter(directory, number, settings, buffers);
    }
    return table;
  }

  private void endTable(Key limit) throws IOException {
    Fragments clipped = rangeDeletes.clip(new KeyRange(tableStart, limit));
    if (table != null || !clipped.isEmpty()) {
      finished.add(table().finish(clipped));
      finishedBytes += finished.getLast().fileBytes();
      closeTable();
    }
    tableStart = limit;
  }

  private void closeTable() {
    if (table != null) {
      TableWriter closing = table;
      table = null;
      closing.close();
    }
  }
}
