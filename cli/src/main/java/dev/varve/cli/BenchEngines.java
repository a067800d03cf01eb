package dev.varve.cli;

import static dev.varve.cli.UsageException.require;

import dev.varve.bench.engine.EngineName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** The options of {@code bench} that choose the engines, and pass them their own. */
final class BenchEngines {
  /** The engine may be a path, and so hold a colon. */
  private static final Pattern OPTION = Pattern.compile("(.+?):([\\w.-]+)=(.*)");

  @Option(
      names = "--engines",
      paramLabel = "NAME",
      split = ",",
      description =
          "The engines to run: varve, rocksdb, rocksdb-row-cache, lmdb, rocksdb@VERSION, varve@DISTRIBUTION, or one from --engine-path.")
  private List<String> names = List.of();

  @Option(
      names = "--engine-path",
      paramLabel = "JAR",
      description =
          "A jar that adds an engine or that one needs, or a folder of such. May be repeated.")
  private List<String> path = List.of();

  @Option(
      names = "--option",
      paramLabel = "ENGINE:NAME=VALUE",
      description = "One of an engine's own options. May be repeated.")
  private List<String> options = List.of();

  List<String> names() {
    return names.stream().map(BenchEngines::normalize).distinct().toList();
  }

  List<String> path() {
    return path;
  }

  Map<String, Map<String, String>> options() {
    Map<String, Map<String, String>> byEngine = new LinkedHashMap<>();
    for (String option : options) {
      Matcher parts = OPTION.matcher(option);
      require(
          parts.matches(), "--option must be like rocksdb:block_size=4096, not '" + option + "'");
      byEngine
          .computeIfAbsent(normalize(parts.group(1)), _ -> new LinkedHashMap<>())
          .put(parts.group(2), parts.group(3));
    }
    return byEngine;
  }

  private static String normalize(String name) {
    return EngineName.parse(name.strip()).toString();
  }
}
