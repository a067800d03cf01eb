package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import dev.varve.internal.compaction.RunWriter;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.Checksums;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.table.CompactionReadahead;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import dev.varve.internal.version.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Builds a new store from disjoint key ranges of other stores.
 *
 * <p>No key is in two of the ranges, so the n-th run of a level can take the tables of the n-th run
 * of each store, and sequence numbers need no change. A table is normally hard-linked under a new
 * number. It is copied if it extends beyond its range, or if it refers to blob files, whose numbers
 * are written in it.
 */
public final class Combination {
  /** The rows of a store that are wanted. */
  public record Part(Engine engine, KeyRange range) {}

  private final long storeId = Checksums.newSalt();
  private final StoreDirectory target;
  private final StoreCopy copy;
  private final List<Edit.Change> changes = new ArrayList<>();
  private final Map<String, KeyspaceInfo> keyspaces = new HashMap<>();

  /** For each keyspace and level, the ids of its runs from the oldest. */
  private final Map<List<Integer>, List<Long>> runIds = new HashMap<>();

  private long lastSequence;
  private Edit.Time time = new Edit.Time(Edit.Time.NONE, false);

  private Combination(StoreDirectory target, StoreCopy copy) {
    this.target = target;
    this.copy = copy;
  }

  /** Leaves nothing if {@code beforeCommit}, which runs once all is copied, throws. */
  public static StoreCopy.Listing write(List<Part> wanted, Path directory, Runnable beforeCommit) {
    List<Part> parts =
        wanted.stream().sorted(Comparator.comparing(it -> it.range.start())).toList();
    if (parts.isEmpty()) {
      throw new IllegalArgumentException("There is no store to combine");
    }
    List<KeyRange> ranges = parts.stream().map(Part::range).filter(it -> !it.isEmpty()).toList();
    for (int i = 1; i < ranges.size(); i++) {
      if (ranges.get(i).overlaps(ranges.get(i - 1))) {
        throw new IllegalArgumentException(
            "Two of the ranges have the key " + ranges.get(i).start());
      }
    }
    TableContext first = parts.getFirst().engine.tables;
    StoreDirectory target = first.directory().other(directory);
    try (StoreCopy copy = new StoreCopy(target, first.pool())) {
      copy.claim();
      return new Combination(target, copy).of(parts, beforeCommit);
    } catch (IOException e) {
      throw Failures.of("Could not combine stores in " + directory, e);
    }
  }

  private StoreCopy.Listing of(List<Part> parts, Runnable beforeCommit) throws IOException {
    target.names().belongTo(storeId);
    for (Part part : parts) {
      part.engine.lifecycle.run(() -> {
        try (StoreImage image = StoreImage.of(part.engine)) {
          add(part, image, /* isFirst= */ part.equals(parts.getFirst()));
        } catch (IOException e) {
          throw Failures.of("Could not combine stores in " + target.path(), e);
        }
      });
    }
    beforeCommit.run();
    changes.add(new Edit.Identity(storeId, target.nextFileNumber(), keyspaces.size()));
    changes.add(new Edit.Flushed(lastSequence, Version.NO_LOG));
    changes.add(time);
    return copy.commit(Version.empty(storeId).apply(new Edit(changes)));
  }

  private void add(Part part, StoreImage image, boolean isFirst) throws IOException {
    Version version = image.version();
    Path source = part.engine.tables.directory().path();
    if (image.sequence() > version.flushed().lastSequence()) {
      throw new IllegalArgumentException(
          "The read-only store in " + source + " has writes that are not flushed");
    }
    lastSequence = Math.max(lastSequence, image.sequence());
    time = version.time().millis() > time.millis() ? version.time() : time;
    for (KeyspaceInfo keyspace : version.keyspaces().values()) {
      if (!keyspace.tree().level(Tree.QUARANTINE).isEmpty()) {
        throw new StoreException("The store in " + source + " has a damaged table in quarantine");
      }
      int id = idOf(keyspace);
      if (keyspace.name().equals(MapKeyspaces.CATALOG)) {
        if (isFirst) { // Every store has the same rows there.
          addTables(new Part(part.engine, KeyRange.ALL), image, keyspace, id);
        }
      } else if (!MapKeyspaces.isIndex(keyspace.name())) {
        addTables(part, image, keyspace, id);
      }
    }
  }

  private void addTables(Part part, StoreImage image, KeyspaceInfo keyspace, int id)
      throws IOException {
    for (int level = 0; level < Tree.QUARANTINE; level++) {
      List<Long> ids = runIds.computeIfAbsent(List.of(id, level), _ -> new ArrayList<>());
      List<Run> oldestFirst = keyspace.tree().level(level).reversed();
      for (int age = 0; age < oldestFirst.size(); age++) {
        if (age == ids.size()) {
          ids.add(target.newFileNumber());
        }
        for (TableInfo table : oldestFirst.get(age).overlapping(part.range)) {
          for (TableInfo taken : take(part, image.live(), keyspace, table)) {
            changes.add(new Edit.AddTable(id, level, ids.get(age), taken));
          }
        }
      }
    }
  }

  /** The first store that has a keyspace gives it its options. */
  private int idOf(KeyspaceInfo given) {
    KeyspaceInfo known = keyspaces.get(given.name());
    if (known == null) {
      known = KeyspaceInfo.empty(keyspaces.size(), given.name());
      changes.add(new Edit.AddKeyspace(known.id(), given.name()));
      changes.add(new Edit.SetOptions(known.id(), given.options()));
    }
    if (known.merger().isEmpty() && !given.merger().isEmpty()) {
      known = known.withMerger(given.merger());
      changes.add(new Edit.SetMerger(known.id(), given.merger()));
    } else if (!given.merger().isEmpty() && !given.merger().equals(known.merger())) {
      throw new IllegalArgumentException(
          "The keyspace %s has the merger %s in one store, and %s in another"
              .formatted(given.name(), known.merger(), given.merger()));
    }
    keyspaces.put(given.name(), known);
    return known.id();
  }

  private List<TableInfo> take(Part part, LiveVersion live, KeyspaceInfo keyspace, TableInfo info)
      throws IOException {
    part.engine.lifecycle.checkOpen();
    Table table = live.table(info);
    if (info.properties().blobs().size() > 0
        || !info.range().intersection(part.range).equals(info.range())) {
      return clip(part, table, requireNonNull(live.keyspace(keyspace.id())).settings());
    }
    long number = target.newFileNumber();
    target.names().adopt(Numbered.TABLE, number, info.salt());
    copy.link(
        new StoreImage.Piece(Numbered.TABLE, number, info.salt(), info.fileBytes()),
        part.engine.tables.directory(),
        table.path());
    return List.of(info.asFile(number, info.fileBytes(), info.sequenceShift()));
  }

  /** Copies every version and range delete in the range. Separated values become inline ones. */
  private List<TableInfo> clip(Part part, Table table, TableSettings settings) throws IOException {
    TableContext files = part.engine.tables;
    try (RunWriter output = new RunWriter(target, files.pool(), settings, List.of());
        CompactionReadahead readahead = CompactionReadahead.followingIndex(files.pool())) {
      output.addRangeDeletes(Key.START, table.rangeDeletes().clip(part.range));
      RunCursor rows = new RunCursor(files, readahead).open(new TableRun(List.of(table)));
      for (boolean onKey = rows.seek(part.range.start());
          onKey && part.range.contains(rows.key());
          onKey = rows.next()) {
        output.beginKey(rows.key());
        do {
          output.add(rows.key(), rows, rows.sequence(), null);
        } while (rows.older());
      }
      List<TableInfo> written = output.finish();
      written.forEach(it -> copy.adopt(it.number()));
      return written;
    }
  }
}
