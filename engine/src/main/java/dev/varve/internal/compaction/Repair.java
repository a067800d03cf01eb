package dev.varve.internal.compaction;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.io.FileType;
import dev.varve.internal.policy.OutputFormat;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.table.BlobPointer;
import dev.varve.internal.table.Damage;
import dev.varve.internal.table.LostRows;
import dev.varve.internal.table.SalvageFile;
import dev.varve.internal.table.SalvageScan;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableCheck;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies the readable rows of a damaged table. The copy replaces the table only if no reader would
 * see a difference: either just an index or a filter was damaged, or newer writes hide every lost
 * row. Otherwise the repair records what is lost and leaves the table alone.
 */
final class Repair implements Pass {
  private final JobContext context;
  private final LiveKeyspace keyspace;
  private final Table table;
  private final OutputFormat format;

  /** The keys whose long values cannot be read. */
  private final List<KeyRange> lostValues = new ArrayList<>();

  /** The bytes of each blob file that the manifest says the table uses, minus those seen so far. */
  private final Map<Long, Long> unusedBlobBytes = new HashMap<>();

  private SalvageFile.@Nullable Description description;
  private @Nullable SalvageScan rows;
  private @Nullable RunWriter output;
  private boolean isGivenUp;
  private boolean isForged;
  private long sequence;
  private @Nullable Key key;
  private long soundKeysDigest;

  Repair(JobContext context, LiveKeyspace keyspace, Table table, OutputFormat format) {
    this.context = context;
    this.keyspace = keyspace;
    this.table = table;
    this.format = format;
  }

  @Override
  public boolean step() throws IOException {
    if (rows == null || output == null) {
      return start();
    }
    for (long bytes = 0;
        bytes < MAX_STEP_BYTES;
        bytes += Long.BYTES + rows.key().length() + rows.valueLength()) {
      boolean hasRow = rows.next();
      isForged = hasRow && !isPossible(rows);
      if (isForged) {
        return false;
      }
      sequence = rows.sequence();
      if (!hasRow || !rows.key().equals(key)) {
        endKey(rows);
        if (!hasRow) {
          return false;
        }
        key = rows.key().copy();
        output.beginKey(key);
      }
      copyRow(rows, output);
    }
    return true;
  }

  @Override
  public long entriesRead() {
    return 0; // A repair does not reduce the compaction debt.
  }

  @Override
  public long tableBytesWritten() {
    return 0;
  }

  @Override
  public Output.@Nullable Files finish() throws IOException {
    if (isGivenUp) {
      return null;
    }
    if (rows == null || output == null || isForged) {
      return areHidden(LostRows.allOf(table.info())) ? Output.Files.NONE : null;
    }
    return areHidden(lostOf(rows)) ? new Output.Files(output.finish(), List.of()) : null;
  }

  @Override
  public void close() {
    if (output != null) {
      output.close();
    }
    if (rows != null) {
      rows.close();
      rows = null;
    }
  }

  /** Returns whether there are rows to copy. The first check of the file is one long step. */
  private boolean start() throws IOException {
    TableContext files = context.tables();
    Damage known = files.damage().all().get(table.number());
    isGivenUp = known == null || (known.lost() != null && !areHidden(known.lost()));
    if (isGivenUp) {
      return false;
    }
    // Copy the file even if it now reads well. The store may have an older file of that name open.
    if (!TableCheck.canBeSalvaged(files, table, context.lifecycle()::checkOpen)) {
      return false;
    }
    SalvageFile file =
        SalvageFile.of(files, table.path(), FileType.TABLE, OptionalLong.of(table.info().salt()));
    try {
      description = file.describe(files);
    } catch (CorruptionException e) {
      if (table.info().properties().rangeDeletes() > 0) {
        return false; // Its range deletes are lost, and may have hidden any key in its range.
      }
    }
    output =
        new RunWriter(
            files.directory(),
            files.pool(),
            keyspace
                .settings()
                .forLevel(format.compression(), format.filterBitsPerKey(), format.tableBytes()),
            List.of());
    output.addRangeDeletes(
        Key.START, description == null ? Fragments.NONE : description.rangeDeletes());
    table.info().properties().blobs().addTo(unusedBlobBytes, 1);
    rows = new SalvageScan(files, file, table.info().sequenceShift(), _ -> file);
    return true;
  }

  /**
   * Whether a row agrees with the manifest and the rows before it. A row can be invalid despite a
   * good checksum, and then no row of the table is trusted.
   */
  private boolean isPossible(SalvageScan row) {
    int order = key == null ? 1 : row.key().compareTo(key);
    BlobPointer blob = row.blobPointer();
    return Kind.isRow(row.kind())
        && table.info().range().contains(row.key())
        && (order > 0 || (order == 0 && row.sequence() < sequence))
        && row.sequence() <= table.info().maxSequence()
        && row.valueLength() <= table.info().properties().valueBytes()
        && (blob == null
            || (blob.storedBytes() > 0
                && unusedBlobBytes.merge(blob.file(), (long) -blob.storedBytes(), Long::sum) >= 0));
  }

  private void copyRow(SalvageScan row, RunWriter to) throws IOException {
    Entry entry;
    try {
      entry = row.blobPointer() != null ? row : HeapEntry.copyOf(row);
    } catch (CorruptionException e) {
      lostValues.add(new KeyRange(row.key().copy(), row.key().successor()));
      return;
    }
    to.add(row.key(), entry, row.sequence(), row.blobPointer());
  }

  /**
   * Adds the last key's hash to the digest of intact keys, unless one of its versions is lost. Only
   * the most recent gaps can include it.
   */
  private void endKey(SalvageScan read) {
    Key last = key;
    if (last != null
        && (lostValues.isEmpty() || !lostValues.getLast().contains(last))
        && read.gaps().reversed().stream()
            .map(SalvageScan.Gap::keys)
            .takeWhile(gap -> last.isBefore(gap.limit()))
            .noneMatch(gap -> gap.contains(last))) {
      soundKeysDigest += KeyHash.of(last);
    }
  }

  private LostRows lostOf(SalvageScan read) {
    TableInfo info = table.info();
    long missing = info.properties().entries() - read.rowsRead();
    List<KeyRange> ranges = new ArrayList<>(lostValues);
    if (missing != 0) {
      read.gaps().forEach(gap -> ranges.add(gap.keys().intersection(info.range())));
      ranges.removeIf(KeyRange::isEmpty);
      if (missing < 0 || ranges.size() == lostValues.size()) {
        return LostRows.allOf(info);
      }
    }
    OptionalLong digest = description == null ? OptionalLong.empty() : description.keyDigest();
    return new LostRows(
        KeyRange.union(ranges),
        missing + 2L * ranges.size(), // Each range may also cut two keys that are partly readable.
        digest.isPresent() ? OptionalLong.of(digest.getAsLong() - soundKeysDigest) : digest);
  }

  /**
   * Whether newer writes hide the lost rows. If not, it records them in the store's list of damage.
   */
  private boolean areHidden(LostRows lost) {
    long seenByAll = context.snapshots().horizon().seenByAll();
    return context
        .views()
        .read(view -> {
          if (!view.tables().contains(table.number())) {
            return false;
          }
          List<TableRun> newer =
              Stream.of(view.tables().runs(keyspace))
                  .takeWhile(run -> !run.contains(table))
                  .toList();
          long visible = Math.min(seenByAll, view.sequence());
          if (new Overwrites(context.tables(), newer, visible).hide(table, lost)) {
            return true;
          }
          Tree tree = view.version().keyspace(keyspace.id()).tree();
          long flushed = view.version().flushed().lastSequence();
          context
              .tables()
              .damage()
              .checked(table.number(), lost, tree, visible < flushed ? flushed : Long.MAX_VALUE);
          return false;
        });
  }
}
