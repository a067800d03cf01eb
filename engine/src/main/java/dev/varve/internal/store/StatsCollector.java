package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.policy.Ladder;
import dev.varve.internal.state.HiddenBytes;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.stats.KeyspaceCounters;
import dev.varve.internal.stats.StatsReading;
import dev.varve.internal.table.Damage;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.BlobFiles;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.Totals;
import dev.varve.internal.version.Tree;
import dev.varve.internal.version.Version;
import dev.varve.observe.DamagedRange;
import dev.varve.observe.KeyspaceStats;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import dev.varve.options.ReadMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes a reading of a store's figures. It costs a step for each run of each keyspace. */
public final class StatsCollector {
  private record DamagedKeys(Path file, String keyspace, KeyRange keys) implements DamagedRange {
    @Override
    public byte[] start() {
      return keys.start().toBytes();
    }

    @Override
    public Optional<byte[]> limit() {
      return keys.hasLimit() ? Optional.of(keys.limit().toBytes()) : Optional.empty();
    }

    @Override
    public String toString() {
      String from = keys.hasStart() ? keys.start().toString() : "the first";
      return "%s: keys of %s from %s %s"
          .formatted(file, keyspace, from, keys.hasLimit() ? "until " + keys.limit() : "on");
    }
  }

  private StatsCollector() {}

  public static Stats read(Engine engine) {
    return engine.views.read(view -> read(engine, view));
  }

  public static KeyspaceStats read(Engine engine, LiveKeyspace keyspace) {
    return engine.views.read(view -> read(view, keyspace));
  }

  private static Stats read(Engine engine, ReadView view) {
    LiveVersion live = view.tables();
    TableContext files = engine.tables;
    Version version = live.version();
    List<BlobFiles> blobs = version.keyspaces().values().stream().map(KeyspaceInfo::blobs).toList();
    double liveBytes = live.keyspaces().stream().mapToDouble(it -> liveBytes(live, it)).sum();
    NumberMap<Damage> damage = files.damage().all();
    List<Long> damaged = damage.numbers().stream().filter(live::contains).toList();
    StatsReading.Gauges gauges =
        new StatsReading.Gauges(
            engine.logBytes(),
            liveBytes,
            blobs.stream().mapToLong(BlobFiles::fileBytes).sum(),
            blobs.stream().mapToLong(BlobFiles::garbageBytes).sum(),
            engine.debtBytes(),
            engine.options.budget().bytes(),
            files.pool().committedBytes(),
            engine.memory.heldBytes(),
            files.pool().cachedBytes(),
            files.descriptors().size(),
            engine.snapshots.size(),
            engine
                .health
                .failure()
                .or(() ->
                    damaged.stream().findFirst().map(it -> requireNonNull(damage.get(it)).cause())),
            damaged.stream()
                .flatMap(it -> rangesOf(version, it, requireNonNull(damage.get(it))))
                .toList(),
            engine.time.stoppedAt(),
            files.directory().fileSystem().name(),
            files.readsFellBack().get() ? ReadMode.BUFFERED : engine.options.readMode(),
            files.readGroups().isRefused(),
            version.kept().bytes(),
            version.kept().start(version.flushed()));
    List<KeyspaceStats> keyspaces =
        live.keyspaces().stream()
            .sorted(Comparator.comparing(LiveKeyspace::name))
            .map(it -> read(view, it))
            .toList();
    return new StatsReading(files.counters().copy(), gauges, keyspaces);
  }

  private static KeyspaceStats read(ReadView view, LiveKeyspace keyspace) {
    int runs = view.tables().runs(keyspace).length;
    KeyspaceInfo info = view.version().keyspace(keyspace.id());
    Totals totals = info.tree().totals();
    long diskBytes = totals.bytes() + info.blobs().fileBytes();
    double amplification = diskBytes == 0 ? 1 : diskBytes / liveBytes(view.tables(), keyspace);
    // The upper levels may hold only new rows, so the warning counts only bytes known to be hidden.
    double leastAmplification =
        diskBytes == 0 ? 1 : diskBytes / liveBytesFrom(0, view.tables(), keyspace);
    long inMemory =
        view.memtables().stream()
            .flatMap(it -> Stream.ofNullable(it.tree(keyspace.id())))
            .mapToLong(EntryTree::bytes)
            .sum();
    KeyspaceCounters counters = keyspace.counters;
    return new StatsReading.OfKeyspace(
        keyspace.name(),
        counters.gets.sum(),
        counters.seeks.sum(),
        counters.writes(),
        counters.userBytes(),
        diskBytes,
        amplification,
        inMemory,
        totals.entries(),
        totals.deletes(),
        runs,
        levels(info),
        Attention.of(info, keyspace.options(), keyspace.settings().tuning(), leastAmplification));
  }

  /**
   * Estimates the live bytes: the deepest level, the quarantine and all separated values, minus
   * what newer writes hide there.
   */
  private static double liveBytes(LiveVersion live, LiveKeyspace keyspace) {
    Tree tree = live.version().keyspace(keyspace.id()).tree();
    int deepest = Ladder.LAST_LEVEL;
    while (deepest > 0 && tree.level(deepest).isEmpty()) {
      deepest--;
    }
    return liveBytesFrom(deepest, live, keyspace);
  }

  private static double liveBytesFrom(int first, LiveVersion live, LiveKeyspace keyspace) {
    Tree tree = live.version().keyspace(keyspace.id()).tree();
    double all = 0;
    double hidden = 0;
    for (int level = 0, index = 0; level < Tree.MAX_LEVELS; level++) {
      for (Run run : tree.level(level)) {
        Totals totals = run.tables().totals();
        all += level >= first ? totals.totalBytes() : totals.blobBytes();
        hidden += level >= first ? totals.shadowedBytes() + hiddenIn(live, keyspace, index) : 0;
        index++;
      }
    }
    // The samples cannot resolve a smaller share.
    return Math.max(all - hidden, all / HiddenBytes.SAMPLES);
  }

  private static double hiddenIn(LiveVersion live, LiveKeyspace keyspace, int run) {
    try {
      return live.hiddenBytes(keyspace).inRun(run);
    } catch (StoreException unreadableForNow) {
      return 0; // The figures are needed most when the disk fails.
    }
  }

  private static Stream<DamagedRange> rangesOf(Version version, long file, Damage damage) {
    KeyspaceInfo keyspace = version.ownerOf(file).orElseThrow();
    Edit.AddTable place = keyspace.tree().places().get(file);
    List<KeyRange> ranges =
        damage.lost() != null
            ? damage.lost().ranges()
            : List.of(place == null ? KeyRange.ALL : place.table().range());
    return ranges.stream()
        .map(keys -> new DamagedKeys(damage.cause().file(), keyspace.name(), keys));
  }

  private static List<LevelStats> levels(KeyspaceInfo keyspace) {
    List<LevelStats> levels = new ArrayList<>();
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

    return List.copyOf(levels);
  }
}
