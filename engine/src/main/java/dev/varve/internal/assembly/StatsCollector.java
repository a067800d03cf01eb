package dev.varve.internal.assembly;

import dev.varve.internal.memory.Page;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.stats.StatsReading;
import dev.varve.internal.tree.BlobFiles;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.KeyspaceInfo;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.Tree;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import dev.varve.options.ReadMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Takes a reading of a store's figures. */
public final class StatsCollector {
  private StatsCollector() {}

  public static Stats read(Engine engine) {
    StoreState state = engine.state;
    Catalog catalog = state.views().current().catalog();
    List<BlobFiles> blobs = catalog.keyspaces().values().stream().map(KeyspaceInfo::blobs).toList();
    StatsReading.Gauges gauges =
        new StatsReading.Gauges(
            engine.logBytes(),
            blobs.stream().mapToLong(BlobFiles::fileBytes).sum(),
            blobs.stream().mapToLong(BlobFiles::garbageBytes).sum(),
            engine.debtBytes(),
            state.options().budget().bytes(),
            state.pool().committedBytes(),
            state.memory().heldPages() * Page.BYTES,
            state.pool().cachedBytes(),
            state.tables().descriptors().size(),
            state.snapshots().size(),
            state.health().failure(),
            state.time().stoppedAt(),
            state.directory().fileSystem().name(),
            state.tables().readsFellBack().get() ? ReadMode.BUFFERED : state.options().readMode(),
            state.tables().readGroups().isRefused());
    return new StatsReading(state.counters().copy(), gauges, levels(catalog));
  }

  private static List<LevelStats> levels(Catalog catalog) {
    List<LevelStats> levels = new ArrayList<>();
    for (KeyspaceInfo keyspace : catalog.keyspaces().values()) {
      for (int level = 0; level < Tree.MAX_LEVELS; level++) {
        List<Run> runs = keyspace.tree().level(level);
        if (!runs.isEmpty()) {
          levels.add(
              new StatsReading.Level(
                  keyspace.name(),
                  level,
                  runs.size(),
                  runs.stream().mapToInt(run -> run.tables().size()).sum(),
                  keyspace.tree().bytes(level),
                  runs.stream().mapToLong(run -> run.tables().totals().entries()).sum()));
        }
      }
    }
    levels.sort(Comparator.comparing(LevelStats::keyspace));
    return List.copyOf(levels);
  }
}
