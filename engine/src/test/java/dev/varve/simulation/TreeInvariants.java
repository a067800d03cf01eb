package dev.varve.simulation;

import dev.varve.internal.block.Decompressor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.io.DescriptorCache;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.store.Engine;
import dev.varve.internal.table.BlobExtent;
import dev.varve.internal.table.BlobFile;
import dev.varve.internal.table.CompactionReadahead;
import dev.varve.internal.table.DamagedFiles;
import dev.varve.internal.table.IndexCache;
import dev.varve.internal.table.Origin;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.version.BlobInfo;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import dev.varve.internal.version.Version;
import dev.varve.io.Platform;
import dev.varve.options.Compression;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * Checks each new version of one open store against the entries in its tables. It reads them with
 * memory and descriptors of its own, so that looking changes nothing for the store.
 */
final class TreeInvariants {
  // Shared by all, since fresh memory for each of thousands of opens is slow.
  private static final PagePool POOL = new PagePool(Platform.allocator(), 16 << 20);
  private static final BlockCache CACHE = new BlockCache(POOL);
  private static final Decompressor DECOMPRESSOR = new Decompressor();

  /** The sequence numbers of a key's newest and oldest versions in one table. */
  private record Versions(Key key, long newest, long oldest) {}

  /** What a table's file holds. */
  private record Holdings(List<Versions> keys, List<RangeDelete> deletes, List<BlobExtent> blobs) {}

  private final Engine engine;
  private final Set<Event> reached;
  private final TableContext context;
  private final Map<Long, Holdings> holdingsByTable = new HashMap<>();
  private final Map<Long, Integer> levelByTable = new HashMap<>();
  private Version checked;
  private long compactionBytesRead;

  TreeInvariants(Engine engine, Set<Event> reached) {
    this.engine = engine;
    this.reached = reached;
    context =
        new TableContext(
            engine.tables.directory(),
            POOL,
            CACHE,
            new DescriptorCache(64),
            new IndexCache(64 << 10),
            engine.tables.readGroups(),
            engine.tables.parkedReads(),
            DECOMPRESSOR,
            new Counters(),
            engine.tables.trash(),
            new DamagedFiles(),
            new AtomicBoolean());
  }

  @SuppressWarnings("ReferenceEquality")
  void check() {
    Version version = engine.views.current().version();
    if (version == checked) {
      return;
    }
    if (checked != null) {
      require(
          version.flushed().lastSequence() >= checked.flushed().lastSequence()
              && version.flushed().firstLog() >= checked.flushed().firstLog(),
          "The flushed point went back",
          version.flushed());
      noteGarbageCollection(version);
      Set<BlobInfo> blobs = version.blobs().collect(Collectors.toSet());
      note(
          version.keyspaces().numbers().equals(checked.keyspaces().numbers())
              && !checked.blobs().allMatch(blobs::contains),
          Event.BLOB_FILE_EMPTIED);
    }
    compactionBytesRead = engine.tables.counters().compactionBytesRead.sum();
    checked = version;
    note(engine.views.current().tables().hasFullLevel0(), Event.LEVEL_0_FULL);
    Set<Long> numbers = new HashSet<>();
    for (TableInfo table : version.tables().toList()) {
      require(numbers.add(table.number()), "A table is listed twice", table);
      require(table.number() < version.identity().nextFileNumber(), "A number is ahead", table);
    }
    for (BlobInfo file : version.blobs().toList()) {
      require(numbers.add(file.number()), "A number is listed twice", file);
      require(file.number() < version.identity().nextFileNumber(), "A number is ahead", file);
    }
    for (KeyspaceInfo keyspace : version.keyspaces().values()) {
      checkAgeOrder(keyspace.tree());
      checkRangeDeletes(keyspace.tree());
      BlobInvariants.check(
          keyspace.blobs(),
          keyspace.tree().tables().flatMap(table -> holdings(table).blobs.stream()).toList());
    }
  }

  /** For any key, search order is age order, and all tables are older than the memtables. */
  private void checkAgeOrder(Tree tree) {
    Map<Key, Long> oldestAbove = new HashMap<>();
    long oldestUnflushed = checked.flushed().lastSequence() + 1;
    for (int level = 0; level < Tree.MAX_LEVELS; level++) {
      for (Run run : tree.level(level)) {
        Key previous = null;
        for (TableInfo table : run.tables()) {
          for (Versions versions : holdings(table).keys) {
            Key key = versions.key();
            require(previous == null || previous.isBefore(key), "A run is out of order at", key);
            Long above = oldestAbove.put(key, versions.oldest());
            require(
                versions.newest() < (above == null ? oldestUnflushed : above),
                "A newer version lies beneath an older one of",
                key);
            previous = key;
          }
          Integer before = levelByTable.put(table.number(), level);
          note(before != null && before != level, Event.TABLE_MOVED);
          note(level > 0 && table.sequenceShift() > 0, Event.INGESTED_TABLE_MOVED);
        }
      }
    }
    note(tree.levels().stream().filter(runs -> !runs.isEmpty()).count() >= 3, Event.THREE_LEVELS);
  }

  /** Where a range delete applies, earlier runs are newer than it and later runs are older. */
  private void checkRangeDeletes(Tree tree) {
    List<Run> runs = tree.runs();
    for (int age = 0; age < runs.size(); age++) {
      RangeDelete previous = null;
      for (TableInfo table : runs.get(age).tables()) {
        for (RangeDelete delete : holdings(table).deletes) {
          KeyRange range = delete.range();
          require(table.range().intersection(range).equals(range), "A delete juts out of", table);
          require(delete.sequence() <= checked.flushed().lastSequence(), "Unflushed:", delete);
          note(
              previous != null
                  && previous.sequence() == delete.sequence()
                  && previous.range().limit().equals(table.range().start()),
              Event.RANGE_DELETE_ACROSS_TABLES);
          previous = delete;
          for (int other = 0; other < runs.size(); other++) {
            if (other != age) {
              checkAgainst(delete, runs.get(other), other > age);
            }
          }
        }
      }
    }
  }

  private void checkAgainst(RangeDelete delete, Run run, boolean isBeneath) {
    for (TableInfo table : run.overlapping(delete.range())) {
      for (Versions row : holdings(table).keys) {
        if (delete.range().contains(row.key)) {
          require(
              isBeneath ? row.newest < delete.sequence() : row.oldest > delete.sequence(),
              "A range delete is out of age order at",
              row.key);
          note(isBeneath, Event.RANGE_DELETE_ABOVE_ROWS);
        }
      }
      for (RangeDelete other : holdings(table).deletes) {
        require(
            !other.range().overlaps(delete.range())
                || isBeneath == other.sequence() < delete.sequence(),
            "Two range deletes are out of age order:",
            delete);
      }
    }
  }

  /** Tells from the tables that have come and gone what the garbage policy did. */
  private void noteGarbageCollection(Version version) {
    Set<TableInfo> removed = checked.tables().collect(Collectors.toCollection(HashSet::new));
    version.tables().forEach(removed::remove);
    if (removed.isEmpty() || !version.keyspaces().numbers().equals(checked.keyspaces().numbers())) {
      return;
    }
    TableInfo table = removed.iterator().next();
    long now = engine.time.latest();
    if (engine.tables.counters().compactionBytesRead.sum() == compactionBytesRead) {
      boolean hasExpired =
          table.properties().entries() > 0 && table.properties().latestExpiry() <= now;
      reached.add(hasExpired ? Event.EXPIRED_TABLE_DROPPED : Event.COVERED_TABLE_DROPPED);
    } else {
      note(
          removed.size() == 1 && table.properties().quarterExpiry() <= now,
          Event.EXPIRED_TABLE_REWRITTEN);
    }
  }

  private Holdings holdings(TableInfo table) {
    return holdingsByTable.computeIfAbsent(table.number(), _ -> read(table));
  }

  private Holdings read(TableInfo info) {
    TableSettings settings =
        new TableSettings(
            Compression.NONE, 0, 0, Tuning.defaults(), 0, ReadMode.BUFFERED, Origin.UNKNOWN);
    // The store's own blob files are only asked for their sizes.
    List<BlobFile> blobFiles = engine.views.current().tables().table(info).blobs();
    Table table = new Table(context, info, settings, blobFiles);
    try (CompactionReadahead readahead = new CompactionReadahead(context.pool(), Page.BYTES)) {
      RunCursor rows = new RunCursor(context, readahead).open(new TableRun(List.of(table)));
      List<Versions> keys = new ArrayList<>();
      List<BlobExtent> blobs = new ArrayList<>();
      for (boolean onKey = rows.seek(Key.START); onKey; onKey = rows.next()) {
        require(info.range().contains(rows.key()), "A key is outside its table's range", info);
        keys.add(readVersions(rows, blobs));
        require(
            keys.getLast().newest <= info.maxSequence()
                && keys.getLast().oldest >= info.sequenceShift(),
            "A sequence number is outside those of",
            info);
      }
      return new Holdings(keys, table.rangeDeletes().all(), blobs);
    } finally {
      table.release();
    }
  }

  private Versions readVersions(RunCursor rows, List<BlobExtent> blobs) {
    long newest = rows.sequence();
    boolean isSeparated = addBlob(rows, blobs);
    boolean isLong = rows.valueLength() > Limits.MAX_INLINE_VALUE_BYTES;
    boolean fillsBlock = !isSeparated && !isLong && rows.valueLength() > Inputs.MAX_BLOCK_BYTES;
    note(isLong, isSeparated ? Event.LONG_VALUE_IN_BLOB_FILE : Event.LONG_VALUE_IN_TABLE);
    long oldest = newest;
    while (rows.older()) {
      require(rows.sequence() < oldest, "Versions are out of order at", rows.key());
      oldest = rows.sequence();
      note(addBlob(rows, blobs), Event.OLD_VERSION_SEPARATED);
      note(rows.kind() == Kind.MERGE, Event.OPERANDS_KEPT);
      note(fillsBlock, Event.VERSIONS_ACROSS_BLOCKS);
    }
    return new Versions(rows.key().copy(), newest, oldest);
  }

  private static boolean addBlob(RunCursor row, List<BlobExtent> blobs) {
    return row.blobPointer() != null && blobs.add(BlobExtent.of(row.blobPointer()));
  }

  private void note(boolean happened, Event event) {
    if (happened) {
      reached.add(event);
    }
  }

  static void require(boolean holds, String breach, Object subject) {
    if (!holds) {
      throw new AssertionError(breach + " " + subject);
    }
  }
}
