package dev.varve;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.ChangesLostException;
import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Key;
import dev.varve.internal.store.Engine;
import dev.varve.internal.table.CompactionReadahead;
import dev.varve.internal.table.Origin;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.version.KeptChanges;
import dev.varve.internal.version.TableInfo;
import dev.varve.options.KeyspaceOptions;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The changes of an ingest, which may be far larger than the heap. It has a page of them at a time,
 * and holds no file between two. Going through it in order reads each row once.
 */
final class IngestedChanges extends AbstractList<Change> {
  private static final int PAGE_BYTES = 1 << 20;

  /** About what a change takes beside its key and value. */
  private static final int OVERHEAD_BYTES = 80;

  private final Engine engine;
  private final KeptChanges.Unlogged commit;
  private final int size;

  @GuardedBy("this")
  private List<Change> page = List.of();

  @GuardedBy("this")
  private int pageStart;

  /** Where the page ends. Null after a failure. */
  @GuardedBy("this")
  private @Nullable Place end;

  /** A part of the commit, one of its tables or -1 for its announcement, and the next key there. */
  private record Place(int part, int table, Key key) {}

  IngestedChanges(Engine engine, KeptChanges.Unlogged commit) {
    this.engine = engine;
    this.commit = commit;
    long rows =
        commit.parts().stream()
            .flatMap(part -> part.tables().stream())
            .mapToLong(table -> table.properties().entries())
            .sum();
    if (rows + commit.parts().size() > Integer.MAX_VALUE) {
      throw new ChangesLostException(
          commit.first() - 1, "an ingest has " + rows + " rows, more than a list can hold");
    }
    size = (int) rows + commit.parts().size();
    var _ = get(0);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public synchronized Change get(int index) {
    Objects.checkIndex(index, size);
    if (index < pageStart || end == null) {
      page = List.of();
      pageStart = 0;
      end = new Place(0, -1, Key.START);
    }
    while (index >= pageStart + page.size()) {
      Place from = requireNonNull(end);
      end = null;
      List<Change> next = new ArrayList<>();
      Place to = engine.lifecycle.call(() -> read(from, next));
      pageStart += page.size();
      page = next;
      end = to;
    }
    return page.get(index - pageStart);
  }

  private Place read(Place from, List<Change> into) {
    long[] bytes = {0};
    Place place = from;
    while (bytes[0] < PAGE_BYTES && place.part() < commit.parts().size()) {
      KeptChanges.Part part = commit.parts().get(place.part());
      Key rest = null;
      if (place.table() < 0) {
        into.add(new Change(Change.Kind.INGEST, part.name(), part.range()));
      } else {
        rest =
            readRows(
                part.tables().get(place.table()),
                place.key(),
                row -> {
                  into.add(
                      new Change(
                          row.kind(),
                          part.name(),
                          row.key().toBytes(),
                          row.copyValue(),
                          row.expiresAt()));
                  bytes[0] += (long) OVERHEAD_BYTES + row.key().length() + row.valueLength();
                  return bytes[0] < PAGE_BYTES;
                });
      }
      place =
          rest != null
              ? new Place(place.part(), place.table(), rest)
              : place.table() + 1 < part.tables().size()
                  ? new Place(place.part(), place.table() + 1, Key.START)
                  : new Place(place.part() + 1, -1, Key.START);
    }
    if (into.isEmpty()) {
      throw new ChangesLostException(
          commit.first() - 1, "an ingested table has fewer rows than it had");
    }
    return place;
  }

  /** Returns the key to go on from, or null at the end of the table. */
  private @Nullable Key readRows(TableInfo info, Key from, Predicate<RunCursor> takesMore) {
    TableContext files = engine.tables;
    TableSettings settings =
        TableSettings.of(engine.options, KeyspaceOptions.defaults(), Origin.UNKNOWN);
    Table table =
        Table.at(KeptChanges.fileOf(info).pathIn(files.directory()), files, info, settings);
    try (CompactionReadahead readahead =
        new CompactionReadahead(files.pool(), settings.tuning().compactionReadBytes())) {
      RunCursor rows = new RunCursor(files, readahead).open(new TableRun(List.of(table)));
      for (boolean onRow = rows.seek(from); onRow; onRow = rows.next()) {
        if (!takesMore.test(rows)) {
          return rows.key().successor();
        }
      }
      return null;
    } catch (CorruptionException e) {
      throw new ChangesLostException(
          commit.first() - 1, "an ingested table is no longer kept whole. " + e.getMessage());
    } finally {
      table.release();
    }
  }
}
