package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.policy.Ladder;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Tree;
import dev.varve.options.Layout;
import java.util.List;

/** What must hold once no compaction is due, whatever options the store had before. */
final class Settled {
  private Settled() {}

  static void check(ModelledStore subject) {
    LiveVersion live = subject.engine().views.current().tables();
    for (LiveKeyspace keyspace : live.keyspaces()) {
      KeyspaceInfo info = live.version().keyspace(keyspace.id());
      checkShape(info.tree(), keyspace.options().layout());
      assertThat((double) info.blobs().garbageBytes())
          .as("the garbage in blob files")
          .isLessThanOrEqualTo(keyspace.options().garbageThreshold() * info.blobs().fileBytes());
    }
    // A file that could not be deleted waits for the next open.
    if (subject.host.faults.strikes() == 0) {
      assertThat(subject.host.files.disk().files())
          .filteredOn(path -> path.startsWith(Host.DIRECTORY) && FileRules.holdsRows(path))
          .filteredOn(path -> !FileRules.isStranger(path))
          .containsExactlyInAnyOrderElementsOf(live.files().stream().map(LiveFile::path).toList());
    }
  }

  private static void checkShape(Tree tree, Layout layout) {
    List<Layout.Level> levels = layout.levels();
    int mostRuns = levels.stream().skip(1).mapToInt(Layout.Level::runs).max().orElseThrow();
    assertThat(tree.level(0)).as("%s", layout).hasSizeLessThan(levels.getFirst().runs());
    assertThat(tree.levels().subList(1, Ladder.LAST_LEVEL))
        .as("%s", layout)
        .allMatch(runs -> runs.size() <= mostRuns);
    assertThat(tree.level(Ladder.LAST_LEVEL)).as("%s", layout).hasSizeLessThan(2);
  }
}
