package dev.varve.internal.table;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.rangedel.Fragments;
import dev.varve.internal.tree.TableInfo;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A live table. Nothing is read from the file until it is needed.
 *
 * <p>Gets and cursors need no reference to it, since it outlives the views that list it. Work that
 * lasts longer than a view calls {@link #retain}.
 */
public final class Table {
  private final TableContext context;
  private final TableInfo info;
  private final TableSettings settings;
  private final FrameReader frames;
  private final AtomicInteger references = new AtomicInteger(1);
  private volatile @Nullable TableIndex index;
  private volatile boolean obsolete;

  /** A table with one reference. */
  public Table(TableContext context, TableInfo info, TableSettings settings) {
    this.context = context;
    this.info = info;
    this.settings = settings;
    this.frames = new FrameReader(context, info, settings.readMode());
  }

  public TableInfo info() {
    return info;
  }

  public Path path() {
    return frames.path();
  }

  /** Another handle on the same file, sharing no descriptor and nothing cached with this one. */
  public Table reopen() {
    return new Table(context, info, settings);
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
    context.counters().filterRejections.increment();
    return false;
  }

  public Fragments rangeDeletes() {
    return info.contents().rangeDeletes() == 0 ? Fragments.NONE : index().summary().rangeDeletes();
  }

  /** About how many bytes of the file hold a range, to the nearest block. */
  public long estimateBytes(KeyRange range) {
    long from =
        info.range().start().isBefore(range.start())
            ? index().offsetOf(range.start(), info.fileBytes())
            : 0;
    long to =
        range.limit().isBefore(info.range().limit())
            ? index().offsetOf(range.limit(), info.fileBytes())
            : info.fileBytes();
    return Math.max(0, to - from);
  }

  public void retain() {
    references.incrementAndGet();
  }

  /** Has the file deleted when the last reference goes. */
  public void markObsolete() {
    obsolete = true;
  }

  public void release() {
    if (references.decrementAndGet() == 0) {
      frames.close();
      TableIndex loaded = index;
      if (loaded != null) {
        loaded.close();
      }
      if (obsolete) {
        context.directory().discard(path());
      }
    }
  }

  FrameReader frames() {
    return frames;
  }

  TableIndex index() {
    TableIndex loaded = index;
    return loaded != null ? loaded : loadIndex();
  }

  private synchronized TableIndex loadIndex() {
    TableIndex loaded = index;
    if (loaded == null) {
      loaded = new TableIndex(context, settings.tuning(), frames);
      index = loaded;
    }
    return loaded;
  }
}
