package dev.varve.bench.report;

import static java.util.stream.Collectors.joining;

import dev.varve.bench.engine.StoreSetUp;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.text.TextTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What ran, and where: the lines above a run's figures. */
final class SetUpTable {
  private SetUpTable() {}

  static String render(Results results) {
    RunOptions options = results.options();
    Configuration first = results.configs().getFirst();
    Environment machine = results.environment();
    TextTable table = new TextTable(_ -> true);
    if (results.label() != null) {
      table.add("label", TextTable.plain(results.label()));
    }
    table.add(
        "run",
        String.format(
            Locale.ROOT,
            "%s, %s, %,d keys of %d + %d bytes, %d thread(s), %s per store, seed %d%s",
            options.suite(),
            results.configs().size() == 1 ? first.name() : "starting with " + first.name(),
            first.data().keys(),
            first.data().keyBytes(),
            first.data().valueBytes(),
            options.threads(),
            Figures.mebibytes((double) first.settings().memoryBytes()),
            options.seed(),
            results.complete() ? "" : ", unfinished"));
    table.add(
        "machine",
        "%s, %d cores, %s, %s, Java %s"
            .formatted(
                machine.cpu(),
                machine.cores(),
                machine.os(),
                machine.fileSystem(),
                machine.java()));

    machine
        .engines()
        .forEach((engine, facts) -> {
          table.add(TextTable.plain(engine), TextTable.plain(inWords(facts)));
          storesOf(results, engine).forEach(line -> table.add("", TextTable.plain(line)));
          options
              .optionsOf(engine)
              .forEach(
                  (name, value) -> table.add("", TextTable.plain("option: " + name + "=" + value)));
        });
    if (options.sweep() != null) {
      table.add("sweep", "The lines above describe its first point");
    }
    results.unable().forEach(line -> table.add("sat out", TextTable.plain(line)));
    if (options.quick()) {
      table.add("quick", "This run shows that the suite works. It is too short for verdicts");
    }
    if (results.busy() != null) {
      table.add("BUSY", "Do not trust these figures: " + results.busy());
    }
    return table.toString();
  }

  /** A line for each way in which an engine's stores run. */
  private static List<String> storesOf(Results results, String engine) {
    Map<String, List<String>> configs = new LinkedHashMap<>();
    for (Results.Store store : results.stores()) {
      StoreSetUp setUp = store.setUp();
      if (store.engine().equals(engine)) {
        String words =
            "layout: %s, compaction threads: %d%s"
                .formatted(
                    setUp.layout(),
                    setUp.compactionThreads(),
                    setUp.leftOut().isEmpty()
                        ? ""
                        : ", left out: " + String.join(", ", setUp.leftOut()));
        configs.computeIfAbsent(words, _ -> new ArrayList<>()).add(store.config());
      }
    }
    List<String> lines = new ArrayList<>();
    configs.forEach((words, names) ->
        lines.add(configs.size() == 1 ? words : words + " (" + String.join(", ", names) + ")"));
    return lines;
  }

  private static String inWords(Map<String, String> facts) {
    return facts.entrySet().stream()
        .map(fact -> fact.getKey().replace('_', ' ') + ": " + fact.getValue())
        .collect(joining(", "));
  }
}
