package dev.varve.cli;

import dev.varve.Store;
import dev.varve.bench.text.TextTable;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Leaves out the running totals, which would only count this open. */
@Command(
    name = "stats",
    description = "Prints the store's size, and draws the levels of its keyspaces.",
    footer = {"%nExamples:", "  varve stats data", "  varve stats data --keyspace users --json"})
final class StatsCommand implements Callable<Integer> {
  private static final int LONGEST_BAR = 40;

  @Mixin private KeyspaceFilter keyspaces = new KeyspaceFilter();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {
    try (Store store = directory.openReadOnly()) {
      Stats stats = store.stats();
      Set<String> names = keyspaces.select(store);
      json.print(toJson(stats, names), describe(stats, names));
    }
    return ExitCode.OK;
  }

  private static String describe(Stats stats, Set<String> names) {
    StringJoiner lines = new StringJoiner("\n");
    lines.add("keyspaces: " + String.join(", ", names));
    lines.add(
        String.format(
            Locale.ROOT,
            "store: %s in tables, %s in blob files, %s in logs; space amplification %.2f",
            Units.format(tableBytes(stats)),
            Units.format(stats.blobFileBytes()),
            Units.format(logBytes(stats)),
            stats.spaceAmplification()));
    stats
        .timeStoppedAt()
        .ifPresent(time ->
            lines.add(
                "time: stands still at " + time + ", since the store has a clock of its own"));
    names.forEach(name -> lines.add("").add(name).add(draw(levels(stats, name))));
    return lines.toString();
  }

  private static String draw(List<LevelStats> levels) {
    if (levels.isEmpty()) {
      return "  no tables";
    }
    long largest = levels.stream().mapToLong(LevelStats::bytes).max().orElseThrow();
    TextTable table = new TextTable(column -> column == 0 || column == 5);
    table.add("  level", "runs", "tables", "entries", "size", "");
    for (LevelStats level : levels) {
      table.add(
          "  L" + level.level(),
          Integer.toString(level.runs()),
          Integer.toString(level.tables()),
          String.format(Locale.ROOT, "%,d", level.entries()),
          Units.format(level.bytes()),
          "#".repeat((int) Math.ceilDiv(LONGEST_BAR * level.bytes(), largest)));
    }
    return table.toString().stripTrailing();
  }

  private static Fields toJson(Stats stats, Set<String> names) {
    List<Fields> keyspaces =
        names.stream()
            .map(name ->
                new Fields()
                    .with("name", name)
                    .with(
                        "levels", levels(stats, name).stream().map(StatsCommand::toJson).toList()))
            .toList();
    return new Fields()
        .with("disk_bytes", stats.diskBytes())
        .with("table_bytes", tableBytes(stats))
        .with("blob_file_bytes", stats.blobFileBytes())
        .with("blob_garbage_bytes", stats.blobGarbageBytes())
        .with("log_bytes", logBytes(stats))
        .with("space_amplification", stats.spaceAmplification())
        .with("time_stopped_at", stats.timeStoppedAt().map(Instant::toString).orElse(null))
        .with("keyspaces", keyspaces);
  }

  private static Fields toJson(LevelStats level) {
    return new Fields()
        .with("level", level.level())
        .with("runs", level.runs())
        .with("tables", level.tables())
        .with("entries", level.entries())
        .with("bytes", level.bytes());
  }

  private static List<LevelStats> levels(Stats stats, String keyspace) {
    return stats.levels().stream().filter(level -> level.keyspace().equals(keyspace)).toList();
  }

  private static long tableBytes(Stats stats) {
    return stats.levels().stream().mapToLong(LevelStats::bytes).sum();
  }

  private static long logBytes(Stats stats) {
    return stats.diskBytes() - tableBytes(stats) - stats.blobFileBytes();
  }
}
