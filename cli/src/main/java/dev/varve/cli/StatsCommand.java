package dev.varve.cli;

import static java.util.stream.Collectors.joining;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.observe.KeyspaceStats;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Leaves out the running totals, which would only count this open. */
@Command(
    name = "stats",
    description =
        "Prints the store's size, the options and levels of its keyspaces, and what needs attention.",
    footer = {"%nExamples:", "  varve stats data", "  varve stats data --keyspace users --json"})
final class StatsCommand implements Callable<Integer> {
  private static final int LONGEST_BAR = 40;

  /** Room for the memtables of the default budget, and for one compaction. */
  private static final long LEAST_FREE_BYTES = 256 << 20;

  @Mixin private KeyspaceFilter keyspaces = new KeyspaceFilter();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {
    try (Store store = directory.openReadOnly()) {
      Stats stats = store.stats();
      List<Keyspace> chosen = keyspaces.select(store).stream().map(store::keyspace).toList();
      List<String> attention = attention(stats, chosen);
      json.print(
          toJson(stats, chosen).with("sequence", store.sequence()).with("attention", attention),
          describe(stats, store.sequence(), chosen)
              + "\n\n"
              + (attention.isEmpty()
                  ? "Nothing needs attention."
                  : "Needs attention:\n- " + String.join("\n- ", attention)));
    }
    return ExitCode.OK;
  }

  private List<String> attention(Stats stats, List<Keyspace> chosen) throws IOException {
    List<String> findings = new ArrayList<>();
    FileStore disk = Files.getFileStore(directory.path());
    // A compaction holds its inputs and its outputs for a while.
    long wanted = Math.max(LEAST_FREE_BYTES, stats.diskBytes() / 10);
    if (!disk.isReadOnly() && disk.getUsableSpace() < wanted) {
      findings.add(
          "The disk has "
              + Units.format(disk.getUsableSpace())
              + " free, and flushes and compactions should have "
              + Units.format(wanted)
              + ". Free some space, or delete a range of keys.");
    }
    stats.failure().ifPresent(failure -> findings.add(failure.getMessage() + "."));
    chosen.forEach(keyspace -> findings.addAll(keyspace.stats().needsAttention()));
    return findings;
  }

  private static String describe(Stats stats, long sequence, List<Keyspace> chosen) {
    StringJoiner lines = new StringJoiner("\n");
    lines.add("keyspaces: " + chosen.stream().map(Keyspace::name).collect(joining(", ")));
    lines.add(
        String.format(
            Locale.ROOT,
            "store: %s in tables, %s in blob files, %s in logs; space amplification %.2f",
            Units.format(tableBytes(stats)),
            Units.format(stats.blobFileBytes()),
            Units.format(logBytes(stats)),
            stats.spaceAmplification()));
    lines.add(
        "commits: the last is %d; those after %d are in the logs or kept, in %s"
            .formatted(sequence, stats.changesKeptAfter(), Units.format(stats.keptChangeBytes())));
    stats
        .timeStoppedAt()
        .ifPresent(time ->
            lines.add(
                "time: stands still at " + time + ", since the store has a clock of its own"));
    chosen.forEach(
        it -> lines.add("").add(it.name()).add("  " + it.options()).add(draw(it.stats().levels())));
    return lines.toString();
  }

  private static String draw(List<LevelStats> levels) {
    if (levels.isEmpty()) {
      return "  no tables";
    }
    long largest = levels.stream().mapToLong(LevelStats::bytes).max().orElseThrow();
    StringJoiner lines =
        new StringJoiner("\n").add("  level  runs  tables          entries        size");
    for (LevelStats level : levels) {
      lines.add(
          String.format(
              Locale.ROOT,
              "  L%-4d  %4d  %6d  %,15d  %10s  %s",
              level.level(),
              level.runs(),
              level.tables(),
              level.entries(),
              Units.format(level.bytes()),
              "#".repeat((int) Math.ceilDiv(LONGEST_BAR * level.bytes(), largest))));
    }
    return lines.toString();
  }

  private static Fields toJson(Stats stats, List<Keyspace> chosen) {
    List<Fields> keyspaces = chosen.stream().map(StatsCommand::toJson).toList();
    return new Fields()
        .with("disk_bytes", stats.diskBytes())
        .with("table_bytes", tableBytes(stats))
        .with("blob_file_bytes", stats.blobFileBytes())
        .with("blob_garbage_bytes", stats.blobGarbageBytes())
        .with("log_bytes", logBytes(stats))
        .with("space_amplification", stats.spaceAmplification())
        .with("time_stopped_at", stats.timeStoppedAt().map(Instant::toString).orElse(null))
        .with("kept_change_bytes", stats.keptChangeBytes())
        .with("changes_kept_after", stats.changesKeptAfter())
        .with("keyspaces", keyspaces);
  }

  private static Fields toJson(Keyspace keyspace) {
    KeyspaceStats stats = keyspace.stats();
    return new Fields()
        .with("name", keyspace.name())
        .with("options", keyspace.options().toString())
        .with("disk_bytes", stats.diskBytes())
        .with("space_amplification", stats.spaceAmplification())
        .with("levels", stats.levels().stream().map(StatsCommand::toJson).toList());
  }

  private static Fields toJson(LevelStats level) {
    return new Fields()
        .with("level", level.level())
        .with("runs", level.runs())
        .with("tables", level.tables())
        .with("entries", level.entries())
        .with("bytes", level.bytes());
  }

  private static long tableBytes(Stats stats) {
    return stats.levels().stream().mapToLong(LevelStats::bytes).sum();
  }

  private static long logBytes(Stats stats) {
    return stats.diskBytes() - tableBytes(stats) - stats.blobFileBytes();
  }
}
