package dev.varve.internal.store;

import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Totals;
import dev.varve.internal.version.Tree;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Tuning;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Says in plain words what the files of a keyspace show to be wrong, and what to do about it. */
final class Attention {
  // A keyspace below these amounts is too small to report, whatever its ratios.
  private static final long LEAST_BYTES = 64 << 20;
  private static final long LEAST_DELETES = 100_000;

  /**
   * Counts only rows that are known to be dead. Compaction normally frees them well before this.
   */
  private static final double HIGH_SPACE_AMPLIFICATION = 2.5;

  private Attention() {}

  static List<String> of(
      KeyspaceInfo keyspace, KeyspaceOptions options, Tuning tuning, double spaceAmplification) {
    List<String> findings = new ArrayList<>();
    Tree tree = keyspace.tree();
    Totals totals = tree.totals();
    if (!tree.level(Tree.QUARANTINE).isEmpty()) {
      findings.add(
          "has damaged tables in quarantine, and reads of their lost rows fail. Verify the store, then restore a backup or delete those rows");
    }
    int recentRuns = tree.level(0).size();
    if (!tuning.compactsAutomatically()) {
      findings.add(
          "has automatic compaction turned off, so each flush slows its reads. Turn that on when the load is done");
    } else if (recentRuns > LayoutPolicy.maxLevel0Runs(options.layout()) / 2) {
      findings.add(
          "has "
              + recentRuns
              + " flushes waiting for compaction, which slows its reads and holds back its writes. Give the budget more threads, or write less");
    }
    if (spaceAmplification > HIGH_SPACE_AMPLIFICATION && totals.totalBytes() >= LEAST_BYTES) {
      findings.add(
          String.format(
              Locale.ROOT,
              "takes %.1f times the space of its live rows. Close old snapshots and cursors, or compact it",
              spaceAmplification));
    }
    if (totals.deletes() >= Math.max(LEAST_DELETES, totals.entries() / 3)) {
      findings.add(
          "has "
              + 100 * totals.deletes() / totals.entries()
              + "% deletes among its entries, which scans must pass. Close old snapshots and cursors, or compact it");
    }
    return findings.stream().map(it -> "The keyspace " + keyspace.name() + " " + it + ".").toList();
  }
}
