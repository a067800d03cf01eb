package dev.varve.cli;

import dev.varve.Store;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "stats",
    description = "Prints the store's size and the levels of its keyspaces.",
    footer = {"%nExample:", "  varve stats data"})
final class StatsCommand implements Callable<Integer> {
  @Mixin private StoreArgument directory = new StoreArgument();
  @Mixin private KeyspaceFilter keyspaces = new KeyspaceFilter();

  @Override
  public Integer call() throws IOException {
    try (Store store = directory.openReadOnly()) {
      StandardOutput.print(describe(store.stats(), keyspaces.select(store)));
    }
    return ExitCode.OK;
  }

  /** Leaves out the running totals, which would only count this open. */
  private static String describe(Stats stats, Set<String> names) {
    StringJoiner lines = new StringJoiner("\n");
    lines.add("keyspaces: " + String.join(", ", names));
    lines.add(
        String.format(
            Locale.ROOT,
            "store: %,d bytes in tables and logs, space amplification %.2f",
            stats.diskBytes(),
            stats.spaceAmplification()));
    for (LevelStats level : stats.levels()) {
      if (names.contains(level.keyspace())) {
        lines.add(level.toString());
      }
    }
    return lines.toString();
  }
}
