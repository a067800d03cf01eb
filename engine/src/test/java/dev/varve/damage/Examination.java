package dev.varve.damage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.options.ReadMode;
import dev.varve.testing.Rows;
import dev.varve.testing.Seeds;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;

/** Uses a damaged copy of a specimen. Each call must be right or report the damage. */
final class Examination {
  /** The worst that the damage came to. */
  enum Verdict {
    HARMLESS,
    TORN_TAIL,
    REPORTED_BY_READS,
    REPORTED_BY_OPEN
  }

  private final Specimen specimen;
  private final Damage damage;
  private final SimulatedFileSystem files;

  private Examination(Specimen specimen, Damage damage) {
    this.specimen = specimen;
    this.damage = damage;
    files = specimen.copy();
    damage.action().accept(files.disk());
  }

  static Verdict of(Specimen specimen, Damage damage, Workbench workbench, ReadMode mode) {
    try {
      Examination examination = new Examination(specimen, damage);
      Verdict verdict = examination.open(workbench, mode);
      examination.files.assertClean();
      return verdict;
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(specimen.ending + ", " + damage + ": " + e, e);
    }
  }

  private Verdict open(Workbench workbench, ReadMode mode) {
    Map<Path, ByteBuffer> before = contents();
    boolean tablesChanged =
        specimen.files("").stream()
            .filter(Pieces::hasFrames)
            .anyMatch(table -> !ByteBuffer.wrap(specimen.read(table)).equals(before.get(table)));
    Store opened;
    try {
      opened = workbench.open(files, mode);
    } catch (CorruptionException e) {
      checkReport(e);
      assertThat(contents()).as("the files after a failed open").isEqualTo(before);
      return Verdict.REPORTED_BY_OPEN;
    }
    try (Store store = opened) {
      byte[] counter =
          store.keyspace(Workbench.KEYSPACES.getFirst()).get(Rows.key(Specimen.COUNTER));
      long held = Rows.versionOf(Specimen.COUNTER, counter);
      checkLoss(held, store.stats().droppedTailBytes());
      checkRows(store, held);
      assertThat(reports(store::verify)).as("verify finds damage").isEqualTo(tablesChanged);
      if (tablesChanged) {
        compactSometimes(store, held);
        return Verdict.REPORTED_BY_READS;
      }
      return held < specimen.batches() ? Verdict.TORN_TAIL : Verdict.HARMLESS;
    }
  }

  /** A compaction must not turn damage into sound tables that lack rows. It is the slow part. */
  private void compactSometimes(Store store, long held) {
    if (Seeds.isLongForm() || damage.end() % 8 == 7) {
      Workbench.KEYSPACES.forEach(name -> reports(() -> store.keyspace(name).compact(Range.all())));
      checkRows(store, held);
    }
  }

  /** Batches may only be lost with the record that would have proved them synced. */
  private void checkLoss(long held, long droppedBytes) {
    if (held < specimen.batches()) {
      assertThat(specimen.ending).as("only %d batches", held).isEqualTo(Specimen.Ending.CRASHED);
      assertThat(damage.files()).contains(specimen.files(".log").getLast());
      assertThat(damage.end()).isGreaterThan(specimen.lastGroupOffset);
      if (damage.leavesTrace()) {
        assertThat(held).isGreaterThanOrEqualTo(specimen.batchesProvenSynced);
        assertThat(droppedBytes).isPositive();
      }
      assertThat(held).isGreaterThanOrEqualTo(specimen.batchesInOlderFiles);
    }
  }

  private void checkRows(Store store, long held) {
    for (String name : Workbench.KEYSPACES) {
      Keyspace keyspace = store.keyspace(name);
      NavigableMap<Long, byte[]> rows = specimen.rowsAfter(held, name);
      for (long number = 0; number < Specimen.KEYS; number++) {
        long key = number;
        reports(() -> checkEqual(keyspace.get(Rows.key(key)), rows.get(key)));
      }
      reports(() -> scan(keyspace, rows, true));
      reports(() -> scan(keyspace, rows.descendingMap(), false));
    }
  }

  private static void scan(Keyspace keyspace, Map<Long, byte[]> rows, boolean forward) {
    try (Cursor cursor = keyspace.cursor(Range.all())) {
      rows.forEach((key, value) -> {
        assertThat(forward ? cursor.next() : cursor.previous()).as("the scan goes on").isTrue();
        checkEqual(cursor.key(), Rows.key(key));
        checkEqual(cursor.value(), value);
      });
      assertThat(forward ? cursor.next() : cursor.previous()).isFalse();
    }
  }

  private static void checkEqual(byte[] found, byte[] expected) {
    if (!Arrays.equals(found, expected)) {
      assertThat(found).isEqualTo(expected);
    }
  }

  private boolean reports(Runnable call) {
    try {
      call.run();
      return false;
    } catch (CorruptionException e) {
      checkReport(e);
      return true;
    }
  }

  /** A manifest that has lost its last edits shows as trouble with the files that it then lists. */
  private void checkReport(CorruptionException report) {
    assertThat(report.getMessage()).contains(report.file().toString(), "offset " + report.offset());
    if (!damage.touches(".manifest")) {
      assertThat(report.file()).as(report.getMessage()).isIn(damage.files());
      assertThat(report.offset()).as(report.getMessage()).isBetween(0L, damage.end() - 1);
    }
  }

  private Map<Path, ByteBuffer> contents() {
    Map<Path, ByteBuffer> contents = new HashMap<>();
    files
        .disk()
        .files()
        .forEach(file -> contents.put(file, ByteBuffer.wrap(files.disk().read(file))));
    return contents;
  }
}
