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
  /** The engine's name may contain a path, and therefore a colon. */
  private static final Pattern OPTION = Pattern.compile("(.+?):([\\w.-]+)=(.*)");

  @Option(
      names = "--engines",
      paramLabel = "NAME",
      split = ",",
      description =
          "The engines to run: varve, rocksdb, rocksdb-row-cache, lmdb, rocksdb@VERSION,"
              + " varve@DISTRIBUTION, or one from --engine-path. Targets are judged only for"
              + " plain varve and rocksdb.")
  private List<String> names = List.of();

  @Option(
      names = "--engine-path",
      paramLabel = "JAR",
      description =
          "A jar that adds an engine, a jar that the engine needs, or a folder of jars."
              + " May be repeated.")
  private List<String> path = List.of();

  @Option(
      names = "--option",
      paramLabel = "ENGINE:NAME=VALUE",
      description =
          "Override the lab's set-up of an engine, or of one ENGINE@VERSION. May be"
              + " repeated. RocksDB's names are those of its OPTIONS file, as in"
              + " compression_opts.level, and a table option needs a setter in the Java"
              + " binding. Varve's are budget, threads, read_mode, log, layout, compression,"
              + " value_separation, prefix_filter, and those of Tuning in snake case, with"
              + " sizes in bytes. The names of configurations and the sizes at the top of a"
              + " report do not reflect these options.")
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
