package dev.varve.simulation;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.internal.table.LiveFile;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reader may see a compaction that the writer then abandons, so that its tables come back. */
class ReturningTableTest {
  private final Host host = new Host(1);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eitherSnapshotOutlivesTheOtherAndNoDescriptorIsLeft(boolean keepsEarlier) {
    Tuning manual = Tuning.defaults().withAutomaticCompaction(false);
    try (Store writer = host.open(Options.defaults().withTuning(manual))) {
      Keyspace rows = writer.keyspace("rows");
      for (int round = 0; round < 2; round++) {
        rows.put(key(0), key(round));
        writer.flush();
      }
      try (Store reader = host.openBeside();
          Snapshot earlier = reader.snapshot()) {
        List<Path> tables = tablesOf(reader);
        host.faults.failIo(
            it -> it.kind() == Operation.Kind.SYNC && it.path().toString().endsWith(".draft"),
            0,
            1,
            Outcome.FAIL_AFTER);
        assertThatThrownBy(() -> rows.compact(Range.all())).isInstanceOf(StoreException.class);
        reader.refresh();
        assertThat(tablesOf(reader)).doesNotContainAnyElementsOf(tables);
        host.scheduler.advance(Duration.ofSeconds(5));
        host.scheduler.runUntilIdle();
        reader.refresh();
        assertThat(tablesOf(reader)).isEqualTo(tables);

        try (Snapshot later = reader.snapshot()) {
          Snapshot ended = keepsEarlier ? later : earlier;
          assertThat(ended.view(reader.keyspace("rows")).get(key(0))).isEqualTo(key(1));
          ended.close();
          rows.compact(Range.all());
          host.scheduler.advance(Duration.ofMinutes(1));
          host.scheduler.runUntilIdle();
          assertThat(host.files.disk().files()).doesNotContainAnyElementsOf(tables);
          reader.refresh();
          host.scheduler.runUntilIdle();
          Snapshot kept = keepsEarlier ? earlier : later;
          assertThat(kept.view(reader.keyspace("rows")).get(key(0))).isEqualTo(key(1));
        }
      }
    }
    host.assertNothingHeld();
  }

  private static List<Path> tablesOf(Store store) {
    return Seams.engine(store).views.current().tables().files().stream()
        .map(LiveFile::path)
        .toList();
  }
}
