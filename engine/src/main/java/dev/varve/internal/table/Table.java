package dev.varve.internal.table;

import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.FileType;
import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.version.BlobUses;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.TableList;
import dev.varve.options.ReadMode;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A live table. */
public final class Table extends LiveFile implements TableList.Item {
  private static final AtomicReferenceFieldUpdater<Table, @Nullable TableIndex> INDEX =
      AtomicReferenceFieldUpdater.newUpdater(Table.class, TableIndex.class, "index");

  public final SeekCost seekCost;

  private final TableInfo info;
  private final TableSettings settings;

  /** In the order of the table's {@link BlobUses}. */
  private final List<BlobFile> blobs;

  private volatile @Nullable TableIndex index;

  /** Set only if it is clear, so that reads seldom write to it. A lost update does no harm. */
  private boolean isUsed = true;

  /**
   * The new table starts with one reference. It does not retain the blob files that it refers to,
   * so whoever retains it must retain those too.
   */
  public Table(TableContext context, TableInfo info, TableSettings settings, List<BlobFile> blobs) {
    this(context, new FrameReader(context, info, settings.readMode()), info, settings, blobs);
  }

  /** A table that a bulk writer made, under a name that is not a table's. */
  public static Table at(Path path, TableContext context, TableInfo info, TableSettings settings) {
    FrameReader frames =
        new FrameReader(
            context,
            path,
            FileType.TABLE,
            info.salt(),
            info.fileBytes(),
            info.codec(),
            ReadMode.BUFFERED);
    return new Table(context, frames, info, settings, List.of());
  }

  private Table(
      TableContext context,
      FrameReader frames,
      TableInfo info,
      TableSettings settings,
      List<BlobFile> blobs) {
    super(context, frames);
    this.info = info;
    this.settings = settings;
    this.blobs = blobs;
    seekCost = new SeekCost(info.fileBytes());
  }

  @Override
  public TableInfo info() {
    return info;
  }

  @Override
  public long number() {
    return info.number();
  }

  public List<BlobFile> blobs() {
    return blobs;
  }

  /** Another handle on the same file, sharing no descriptor and nothing cached with this one. */
  public Table reopen() {
    return new Table(context, info, settings, blobs);
  }

  /** Whether the table may hold a key of its range, by its filter. */
  public boolean mayContain(Key key, long hash) {
    TableIndex loaded = index();
    int partition = loaded.partitionOf(key);
    return partition < loaded.partitions() && loaded.mayContain(partition, hash);
  }

  /** Whether the table may have rows in a range that overlaps it, by its prefix filters. */
  boolean mayHoldRows(KeyRange range) {
    // A table is not opened just to learn that it has no such filters.
    if (settings.filterPrefixBytes() == 0 || index().mayHoldRows(range)) {
      return true;
    }
    context.counters().filterRejections.common.increment();
    return false;
  }

  public Fragments rangeDeletes() {
    return info.properties().rangeDeletes() == 0
        ? Fragments.NONE
        : index().summary().rangeDeletes();
  }

  /** About how many bytes hold a range, to the nearest block, its separated values included. */
  public long estimateBytes(KeyRange range) {
    long from =
        info.range().start().isBefore(range.start())
            ? index().offsetOf(range.start(), info.fileBytes())
            : 0;
    long to =
        range.limit().isBefore(info.range().limit())
            ? index().offsetOf(range.limit(), info.fileBytes())
            : info.fileBytes();
    return Math.round(Math.max(0, to - from) * ((double) info.totalBytes() / info.fileBytes()));
  }

  /** A blob file that the manifest says this table refers to; else null. */
  @Nullable BlobFile blob(long number) {
    int place = info.properties().blobs().indexOf(number);
    return place < 0 ? null : blobs.get(place);
  }

  @Override
  void unload() {
    if (index != null) {
      context.indexes().unloaded(this);
      dropIndex();
    }
  }

  /** Drops the summary from the heap. A read that already has it goes on using it. */
  void dropIndex() {
    TableIndex loaded = INDEX.getAndSet(this, null);
    if (loaded != null) {
      loaded.withdraw();
    }
  }

  /** Whether the index has been used since the last call. */
  boolean takeUse() {
    boolean wasUsed = isUsed;
    isUsed = false;
    return wasUsed;
  }

  TableIndex index() {
    TableIndex loaded = loadedIndex();
    return loaded != null ? loaded : loadIndex();
  }

  @Nullable TableIndex loadedIndex() {
    if (!isUsed) {
      isUsed = true;
    }
    return index;
  }

  /**
   * Takes no lock, since the read may park. Threads that meet here each read the summary, and all
   * but one drop their copy.
   */
  private TableIndex loadIndex() {
    Headroom.require();
    TableIndex own = new TableIndex(context, settings.tuning(), frames());
    while (!INDEX.compareAndSet(this, null, own)) {
      TableIndex other = index;
      if (other != null) {
        return other;
      }
    }
    own.announce();
    context.indexes().loaded(this, own.summary().heapBytes());
    return own;
  }
}
