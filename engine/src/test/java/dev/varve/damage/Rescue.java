package dev.varve.damage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Entry;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.internal.entry.Key;
import dev.varve.internal.tools.SalvageReport;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import dev.varve.testing.Rows;
import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.testing.fs.Survival;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Salvages a store, and holds the result to its report. */
final class Rescue {
  static final Path TARGET = Path.of("/rescued");
  static final String WITHOUT_MERGER = "simple";

  final SalvageReport report;
  final Map<String, Map<Long, Entry>> rows;

  Rescue(Workbench workbench, SimulatedFileSystem files) {
    Map<Path, ByteBuffer> before = original(files);
    report = workbench.tools(files).salvage(Workbench.DIRECTORY, TARGET);
    files.assertClean();
    assertThat(original(files)).as("the original").isEqualTo(before);
    // The new store must not rest on anything unsynced.
    SimulatedFileSystem survivor = files.afterPowerLoss(Survival.NONE);
    Options options = Options.defaults().readOnly();
    for (String name : report.keysByKeyspace().keySet()) {
      if (!report.damage().isEmpty() && !name.equals(WITHOUT_MERGER)) {
        options =
            options.withKeyspace(name, KeyspaceOptions.defaults().withMerger(Merger.append()));
      }
    }
    try (Store store = workbench.open(survivor, TARGET, options)) {
      store.verify();
      rows = rowsOf(store);
    }
    assertThat(rows.keySet()).isEqualTo(report.keysByKeyspace().keySet());
  }

  static Map<String, Map<Long, Entry>> rowsOf(Store store) {
    Map<String, Map<Long, Entry>> rows = new TreeMap<>();
    for (String name : store.keyspaceNames()) {
      rows.put(
          name,
          store
              .keyspace(name)
              .scan(
                  Range.all(),
                  all -> all.collect(Collectors.toMap(it -> Rows.numberOf(it.key()), it -> it))));
    }
    return rows;
  }

  /** Checks one key against the value that it had, which is null if it had none. */
  void check(String keyspace, long key, byte[] expected) {
    Entry found = rows.getOrDefault(keyspace, Map.of()).get(key);
    if (!Arrays.equals(found == null ? null : found.value(), expected)) {
      List<SalvageReport.Fate> fates =
          report.doubts().stream()
              .filter(it -> it.keyspace().equals(keyspace))
              .filter(it -> it.keys().contains(Key.of(Rows.key(key))))
              .map(SalvageReport.Doubt::fate)
              .toList();
      assertThat(fates).as("doubts of %s %d in %s", keyspace, key, report).isNotEmpty();
      if (found != null) {
        assertThat(fates)
            .as("%s %d is wrong", keyspace, key)
            .contains(SalvageReport.Fate.POSSIBLY_STALE);
      }
    }
  }

  private static Map<Path, ByteBuffer> original(SimulatedFileSystem files) {
    return files.disk().files().stream()
        .filter(file -> file.startsWith(Workbench.DIRECTORY))
        .collect(Collectors.toMap(file -> file, file -> ByteBuffer.wrap(files.disk().read(file))));
  }
}
