package dev.varve.bench.report;

import static java.util.stream.Collectors.joining;

import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.text.TextTable;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** What ran, and where: the lines above a run's figures. */
final class SetUpTable {
  private SetUpTable() {}

  static String render(Results results) {
    RunOptions options = results.options();
    Configuration first = results.configs().getFirst();
    Environment machine = results.environment();
    Map<String, String> lines = new LinkedHashMap<>();
    if (results.label() != null) {
      lines.put("label", TextTable.plain(results.label()));
    }
    lines.put(
        "run",
        String.format(
            Locale.ROOT,
            "%s, %s, %,d keys of %d + %d bytes, %d thread(s), %s per store, seed %d%s",
            options.suite(),
            results.configs().size() == 1 ? first.name() : options.setup(),
            first.data().keys(),
            first.data().keyBytes(),
            first.data().valueBytes(),
            options.threads(),
            Figures.mebibytes((double) first.settings().memoryBytes()),
            options.seed(),
            results.complete() ? "" : ", unfinished"));
    lines.put(
        "machine",
        "%s, %d cores, %s, %s, Java %s"
            .formatted(
                machine.cpu(),
                machine.cores(),
                machine.os(),
                machine.fileSystem(),
                machine.java()));
    machine.engines().forEach((engine, facts) -> lines.put(engine, inWords(facts)));
    TextTable table = new TextTable(_ -> true);
    lines.forEach(table::add);
    return table.toString();
  }

  private static String inWords(Map<String, String> facts) {
    return facts.entrySet().stream()
        .map(fact -> fact.getKey().replace('_', ' ') + ": " + fact.getValue())
        .collect(joining(", "));
  }
}
