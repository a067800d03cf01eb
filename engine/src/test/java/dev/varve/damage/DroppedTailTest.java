package dev.varve.damage;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.store.Engine;
import dev.varve.internal.version.Edit;
import dev.varve.options.Options;
import dev.varve.spi.StoreEvent;
import dev.varve.spi.StoreListener;
import dev.varve.testing.Rows;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.testing.fs.Survival;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an open cannot replay is reported, and what is sound of it can be salvaged. */
class DroppedTailTest {
  private static final String ROWS = Rescue.WITHOUT_MERGER;

  @AutoClose private final Workbench workbench = new Workbench();
  private final List<String> failures = new ArrayList<>();
  private final Options options =
      Options.defaults()
          .withListener(
              new StoreListener() {
                @Override
                public void onFailure(StoreEvent event) {
                  failures.add(event.description());
                }
              });
  private SimulatedFileSystem files = new SimulatedFileSystem(1);

  @Test
  void salvageTakesSoundRecordsFromTheLogOfACrashedStore() {
    crashWithDamageTo(2, 1);
    Rescue rescue = new Rescue(workbench, files);
    assertThat(versions(rescue)).containsOnlyKeys(0L, 1L, 3L, 4L, 5L);
    assertThat(rescue.report.doubts()).isNotEmpty();
  }

  @Test
  void salvagePutsDroppedWritesBetweenTheEarlierAndTheLaterOnes() {
    crashWithDamageTo(0, 1);
    crashWithDamageTo(2, 2);
    try (Store store = open(options)) {
      assertThat(Rows.versions(store.keyspace(ROWS))).containsOnlyKeys(0L, 1L);
      put(store, 4, 3);
      store.keyspace(ROWS).deleteRange(Range.between(key(5), key(6)));
    }
    assertThat(failures).hasSize(2).allMatch(it -> it.contains(".dropped"));

    Rescue rescue = new Rescue(workbench, files);

    assertThat(versions(rescue)).isEqualTo(Map.of(0L, 2L, 1L, 2L, 2L, 1L, 3L, 2L, 4L, 3L));
    assertThat(rescue.report.doubts())
        .as("the damaged records may have been for any key")
        .isNotEmpty()
        .allMatch(doubt -> doubt.keys().equals(KeyRange.ALL))
        .allMatch(doubt -> doubt.file().toString().endsWith(".dropped"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noCrashOfTheOpenLosesTheLog(boolean hasLinks) {
    crashWithDamageTo(2, 1);
    files.setLinksSupported(hasLinks);
    List<SimulatedFileSystem> images = new ArrayList<>();
    files.setInterceptor(operation -> {
      if (operation.mutating()) {
        images.add(files.afterPowerLoss(Survival.RANDOM));
      }
      return Interceptor.Outcome.PROCEED;
    });
    open(options).close();
    assertThat(images).hasSizeGreaterThan(10);
    for (SimulatedFileSystem image : images) {
      files = image;
      open(options).close();
      assertThat(versions(new Rescue(workbench, files))).containsOnlyKeys(0L, 1L, 3L, 4L, 5L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOpenOnAFullDiskKeepsTheLog(boolean hasLinks) {
    crashWithDamageTo(2, 1);
    files.setLinksSupported(hasLinks);
    files.setCapacity(files.disk().usedBytes());
    try (Store store = open(options)) {
      assertThat(Rows.versions(store.keyspace(ROWS))).containsOnlyKeys(0L, 1L);
      files.setCapacity(Long.MAX_VALUE);
      store.flush();
    }
    open(options).close();
    assertThat(versions(new Rescue(workbench, files))).containsOnlyKeys(0L, 1L, 3L, 4L, 5L);
  }

  @Test
  void aTornLastRecordIsReportedAndNotKept() {
    crashWithDamageTo(5, 1);
    open(options.readOnly()).close();
    open(options).close();
    open(options).close();
    assertThat(failures).hasSize(2).allMatch(it -> it.contains("Dropped the end of a log"));
    assertThat(files.disk().files()).noneMatch(file -> file.toString().endsWith(".dropped"));
  }

  @Test
  void aTornEditIsReported() {
    open(options).close();
    Path manifest = Workbench.DIRECTORY.resolve("varve.manifest");
    files.disk().overwrite(manifest, files.disk().read(manifest).length, new byte[] {1, 2, 3});
    open(options.readOnly()).close();
    open(options).close();
    open(options).close();
    assertThat(failures).hasSize(2).allMatch(it -> it.contains("3 bytes of " + manifest));
  }

  @Test
  void salvageAppliesUnloggedDeletesInPlaceOfTheWritesThatWereNeverAcknowledged() {
    try (Store store = open(options)) {
      for (long number = 0; number < 6; number++) {
        put(store, number, 1);
      }
      Engine engine = Seams.engine(store);
      int id = engine.views.current().tables().keyspace(ROWS).orElseThrow().id();
      KeyRange range = new KeyRange(Key.of(key(1)), Key.of(key(3)));
      engine.installer.install(Edit.of(new Edit.DeleteRange(id, range, 5)));
      files = files.copy();
    }
    assertThat(versions(new Rescue(workbench, files))).containsOnlyKeys(0L, 3L);
  }

  /** Writes six rows, kills the store, and flips a bit in the record of one. */
  private void crashWithDamageTo(long damaged, long version) {
    try (Store store = open(options)) {
      store.keyspace(ROWS);
      Edit.Seal start = null;
      for (long number = 0; number < 6; number++) {
        start = number == damaged ? Seams.engine(store).logManager().log().end() : start;
        put(store, number, version);
      }
      files = files.copy();
      StoreDirectory directory = Seams.engine(store).tables.directory();
      files
          .disk()
          .flipBit(directory.file(StoreDirectory.Numbered.LOG, start.log()), start.end(), 0);
    }
  }

  private Store open(Options own) {
    return workbench.open(files, Workbench.DIRECTORY, own);
  }

  private static void put(Store store, long number, long version) {
    store.keyspace(ROWS).put(key(number), Rows.value(number, version, 0));
  }

  private static Map<Long, Long> versions(Rescue rescue) {
    Map<Long, Long> versions = new TreeMap<>();
    rescue
        .rows
        .get(ROWS)
        .forEach((key, row) -> versions.put(key, Rows.versionOf(key, row.value())));
    return versions;
  }
}
