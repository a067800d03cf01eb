package dev.varve.bench.engine;

import dev.varve.bench.count.SearchCounts;
import dev.varve.planner.SearchCost;
import java.util.List;
import java.util.stream.Stream;
import org.rocksdb.PerfContext;
import org.rocksdb.PerfLevel;
import org.rocksdb.RocksDB;
import org.rocksdb.SstFileMetaData;

/** The comparisons and probes of RocksDB: what it counts itself, and what its tree should cost. */
final class RocksDbSearches {
  private RocksDbSearches() {}

  /** Its PerfContext belongs to the calling thread. */
  static SearchCounts count(RocksDB db, Runnable reads) {
    PerfLevel usual = db.getPerfLevel();
    db.setPerfLevel(PerfLevel.ENABLE_COUNT);
    try (PerfContext counted = db.getPerfContext()) {
      counted.reset();
      reads.run();
      return new SearchCounts(
          counted.getUserKeyComparisonCount(),
          null,
          counted.getBloomSstHitCount() + counted.getBloomSstMissCount(),
          counted.getBloomMemtableHitCount() + counted.getBloomMemtableMissCount());
    } finally {
      db.setPerfLevel(usual);
    }
  }

  /** Each file of level 0 is a run, and so is each other level. */
  static List<SearchCost.Run> runs(RocksDB db) {
    return db.getColumnFamilyMetaData().levels().stream()
        .flatMap(level ->
            level.level() == 0 ? level.files().stream().map(List::of) : Stream.of(level.files()))
        .filter(files -> !files.isEmpty())
        .map(files ->
            SearchCost.Run.withFilter(
                files.stream().mapToDouble(SstFileMetaData::numEntries).sum(), files.size()))
        .toList();
  }
}
