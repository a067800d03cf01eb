package dev.varve.internal.compaction;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.policy.OutputFormat;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.table.BlobPointer;
import dev.varve.internal.table.BlobWriter;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.version.BlobInfo;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a job's entries to a run of tables, and long values to blob files if those are enabled.
 */
final class Output implements AutoCloseable {
  /** New files, which are synced. */
  record Files(List<TableInfo> tables, List<BlobInfo> blobs) {
    static final Files NONE = new Files(List.of(), List.of());

    Files and(Files later) {
      return new Files(
          Stream.concat(tables.stream(), later.tables.stream()).toList(),
          Stream.concat(blobs.stream(), later.blobs.stream()).toList());
    }

    long bytes() {
      return Run.bytesOf(tables) + blobs.stream().mapToLong(BlobInfo::fileBytes).sum();
    }

    void discard(StoreDirectory directory) {
      tables.forEach(
          it -> directory.discard(directory.file(StoreDirectory.Numbered.TABLE, it.number())));
      blobs.forEach(
          it -> directory.discard(directory.file(StoreDirectory.Numbered.BLOB, it.number())));
    }

    Edit addBlobs(int keyspace) {
      return new Edit(
          blobs.stream().<Edit.Change>map(it -> new Edit.AddBlob(keyspace, it)).toList());
    }

    Edit addAll(int keyspace, int level, long run) {
      return new Edit(
              tables.stream()
                  .<Edit.Change>map(it -> new Edit.AddTable(keyspace, level, run, it))
                  .toList())
          .and(addBlobs(keyspace));
    }
  }

  private final TableContext context;
  private final TableSettings blobSettings;
  private final int minSeparatedBytes;
  private final Set<Long> copiedBlobs;
  private final RunWriter run;
  private @Nullable BlobWriter blobs;

  /**
   * Values in the blob files {@code copiedBlobs} are copied; those in others stay where they are.
   */
  Output(TableContext context, LiveKeyspace keyspace, OutputFormat format, Set<Long> copiedBlobs) {
    this.context = context;
    TableSettings own = keyspace.settings();
    this.blobSettings = own.forLevel(own.compression(), 0, format.tableBytes());
    this.minSeparatedBytes = keyspace.options().minSeparatedBytes().orElse(Integer.MAX_VALUE);
    this.copiedBlobs = copiedBlobs;
    run =
        new RunWriter(
            context.directory(),
            context.pool(),
            own.forLevel(format.compression(), format.filterBitsPerKey(), format.tableBytes()),
            format.cuts());
  }

  void addRangeDeletes(Key from, Fragments more) throws IOException {
    run.addRangeDeletes(from, more);
  }

  void beginKey(Key key) throws IOException {
    run.beginKey(key);
  }

  void add(Key key, Entry entry, long sequence) throws IOException {
    if (entry instanceof RunCursor row && row.isInDamagedFile()) {
      run.add(key, entry, sequence, row.blobPointer());
      return;
    }
    boolean separates = entry.kind() == Kind.PUT && entry.valueLength() >= minSeparatedBytes;
    run.add(key, entry, sequence, separates ? separate(entry) : null);
  }

  /** The size of the tables so far. */
  long tableBytes() {
    return run.bytes();
  }

  /** Hands over the files. */
  Files finish() throws IOException {
    BlobWriter writer = blobs;
    List<BlobInfo> blobFiles = writer == null ? List.of() : writer.finish();
    Files files = new Files(run.finish(), blobFiles);
    if (writer != null) {
      writer.handOver();
    }
    return files;
  }

  @Override
  public void close() {
    run.close();
    if (blobs != null) {
      blobs.close();
    }
  }

  private BlobPointer separate(Entry entry) throws IOException {
    BlobPointer known = entry instanceof RunCursor row ? row.blobPointer() : null;
    if (known != null && !copiedBlobs.contains(known.file())) {
      return known;
    }
    if (blobs == null) {
      blobs = new BlobWriter(context, blobSettings);
    }
    return blobs.add(entry);
  }
}
