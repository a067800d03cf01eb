package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.TreeShape;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.store.Engine;
import dev.varve.internal.version.BlobUses;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.TableProperties;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A compaction that reads fewer entries than its inputs hold must not replace them. */
@ExtendWith(QuietWarnings.class)
class CompactionCountTest {
  private final Host host = new Host(1);

  @Test
  void aCompactionThatMissesAnEntryFailsAndDeletesNothing() {
    try (Store store = host.open(Options.defaults())) {
      Keyspace keyspace = store.keyspace("a");
      keyspace.put(Text.bytes("key"), Text.bytes("value"));
      store.flush();
      Engine engine = Seams.engine(store);
      LiveKeyspace live = engine.views.current().tables().keyspace("a").orElseThrow();
      Run run = engine.views.current().version().keyspace(live.id()).tree().runs().getFirst();
      Run claimed = new Run(run.id(), List.of(withOneMoreEntry(run.tables().getFirst())));
      Plan plan = new Plan(List.of(claimed), 0, 1, Plan.ON_TOP, Plan.Action.MERGE);
      List<Path> files = host.files.disk().files();

      TreeShape shape = engine.views.current().tables().shape(live);
      try (Compaction compaction =
          new Compaction(
              engine.jobs,
              live,
              plan,
              shape,
              Set.of(),
              NumberMap.empty(),
              new RetainedTables(engine.views))) {
        assertThatThrownBy(compaction::complete)
            .isInstanceOf(CorruptionException.class)
            .hasMessageContaining("1 entries, not 2");
      }
      assertThat(host.files.disk().files()).isEqualTo(files);
    }
    host.assertNothingHeld();
  }

  private static TableInfo withOneMoreEntry(TableInfo table) {
    TableProperties claimed =
        new TableProperties(
            table.properties().entries() + 1, 0, 0, 0, 0, 0, BlobUses.NONE, 0, 0, 0, 0, 0, 0, 0);
    return new TableInfo(
        table.number(), table.salt(), table.fileBytes(), table.codec(), table.range(), 0, claimed);
  }
}
