package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What programs can call is listed in {@code api/}. What is listed may go only with an upgrade step
 * in the changelog.
 *
 * <p>The lists hold every public signature, command and flag, apart from the flags that {@code jmh}
 * passes on to JMH. One that is not listed fails the test, so that nothing becomes API by accident.
 *
 * <p>So does one that is gone or has changed, unless a row of the changelog names it, as in {@code
 * Store.sync} or {@code varve scan --hex}, with the gain and the upgrade step. Its line then stays
 * until the next release. A line that no release has had is simply deleted.
 */
class SignaturesIT {
  private static final Pattern JAVA_LANG = Pattern.compile("\\bjava\\.lang\\.(?=[A-Z])");
  private static final Pattern SEPARATOR = Pattern.compile("[,\\s]+");
  private static final Pattern UPGRADE_ROW = Pattern.compile("\\| ([^|]+) \\| [^|]+ \\| [^|]+ \\|");
  private static final String DB_BENCH_FLAGS =
      "bench/target/classes/dev/varve/bench/dbbench/flags.properties";

  @TempDir Path folder;

  @Test
  void theEngine() throws IOException {
    Path classes = Cli.CHECKOUT.resolve("engine/target/classes");
    List<String> exported =
        ModuleFinder.of(classes).find("dev.varve").orElseThrow().descriptor().exports().stream()
            .map(it -> it.source())
            .toList();
    SortedSet<String> signatures = signatures(classes, exported);

    assertListed("engine.txt", signatures);
    assertThat(signatures)
        .filteredOn(it -> it.matches("dev\\.varve\\.spi\\.(Merger|StoreListener): .*abstract.*"))
        .as("Merger's name and merge: one more would break every implementation")
        .hasSize(2);
  }

  @Test
  void theStoresForKafkaStreams() throws IOException {
    Path classes = Cli.CHECKOUT.resolve("integrations/kafka-streams/target/classes");
    assertListed("kafka-streams.txt", signatures(classes, List.of("dev.varve.streams")));
  }

  @Test
  void theBackendForFlink() throws IOException {
    Path classes = Cli.CHECKOUT.resolve("integrations/flink/target/classes");
    assertListed("flink.txt", signatures(classes, List.of("dev.varve.flink")));
  }

  @Test
  void theMeters() throws IOException {
    Path classes = Cli.CHECKOUT.resolve("integrations/micrometer/target/classes");

    assertListed("micrometer.txt", signatures(classes, List.of("dev.varve.micrometer")));
  }

  /** The script for completion knows every command and flag. */
  @Test
  void theCommandLine() throws Exception {
    SortedSet<String> flags = new TreeSet<>();
    // The script's functions are named after the commands, less their hyphens.
    Map<String, String> names = new HashMap<>();
    String command = "varve";
    for (String line :
        new Cli(folder).run("completion").succeeds().lines().map(String::strip).toList()) {
      if (line.startsWith("function _picocli_")) {
        String name = line.replaceAll("function _picocli_varve_?(\\w*).*", "$1");
        command = ("varve " + names.getOrDefault(name, name.replace('_', ' '))).strip();
        flags.add(command);
      } else if (line.startsWith("local commands=")) {
        wordsOf(line).forEach(name -> names.put(name.replace("-", ""), name));
      } else if (line.matches("local (flag|arg)_opts=.*")) {
        for (String flag : wordsOf(line)) {
          flags.add((command + " " + flag).strip());
        }
      }
    }
    assertListed("cli.txt", flags);
  }

  /** Completion does not know these, since picocli does not parse them. */
  @Test
  void theStandInForDbBench() throws Exception {
    SortedSet<String> names = new TreeSet<>();
    Properties flags = new Properties();
    flags.load(new StringReader(Files.readString(Cli.CHECKOUT.resolve(DB_BENCH_FLAGS))));
    for (String type : flags.stringPropertyNames()) {
      SEPARATOR
          .splitAsStream(flags.getProperty(type))
          .forEach(name -> names.add("--" + name + " " + type));
    }
    new Cli(folder)
        .run("db_bench", "--help")
        .succeeds()
        .lines()
        .dropWhile(it -> !it.equals("Benchmarks:"))
        .skip(1)
        .takeWhile(it -> !it.isEmpty())
        .flatMap(it -> SEPARATOR.splitAsStream(it.strip()))
        .forEach(name -> names.add("--benchmarks=" + name));
    assertListed("db_bench.txt", names);
  }

  @Test
  void onlyAnUpgradeStepThatNamesItExcusesARemoval() {
    String method = "dev.varve.Store: public void sync()";
    String constructor = "dev.varve.Batch: public dev.varve.Batch()";
    String flag = "varve scan --hex";
    List<String> gone = List.of(method, constructor, flag, "--num int");
    List<String> changelog =
        List.of(
            "| `Store.sync` and `--num` are gone | Speed | Call `flush` |",
            "| `Batch` is gone | Speed | |",
            "Use `varve scan --hex` more.");

    assertThat(withoutUpgradeStep(gone, changelog)).containsExactly(constructor, flag);
  }

  /** A step is a row of three cells: the change, the gain, and what to do. */
  private static List<String> withoutUpgradeStep(List<String> gone, List<String> changelog) {
    List<String> changes =
        changelog.stream()
            .map(UPGRADE_ROW::matcher)
            .filter(Matcher::matches)
            .map(row -> row.group(1))
            .toList();
    return gone.stream()
        .filter(line -> changes.stream().noneMatch(it -> it.contains("`" + nameOf(line) + "`")))
        .toList();
  }

  /** As the changelog must name it: {@code Type.member}, {@code Type}, or the command and flag. */
  private static String nameOf(String line) {
    if (!line.startsWith("dev.varve.")) {
      return line.startsWith("--") ? line.replaceAll(" .*", "") : line;
    }
    String type = line.replaceAll(":.*", "").replaceAll(".*[.$]", "");
    String member = line.replaceAll("(\\(| = ).*", "").replaceAll(".*[ .$]", "");
    return line.matches(".* (class|interface) .*") || member.equals(type)
        ? type
        : type + "." + member;
  }

  private static List<String> wordsOf(String assignment) {
    return List.of(assignment.replaceAll(".*=|[\"']", "").split(" ", -1));
  }

  private static void assertListed(String name, Collection<String> actual) throws IOException {
    Path found = Files.createDirectories(Cli.CHECKOUT.resolve("src/test/target/api")).resolve(name);
    Files.write(found, actual);
    List<String> listed = Files.readAllLines(Cli.CHECKOUT.resolve("api").resolve(name));

    List<String> gone = listed.stream().filter(it -> !actual.contains(it)).toList();
    assertThat(withoutUpgradeStep(gone, Files.readAllLines(Cli.CHECKOUT.resolve("CHANGELOG.md"))))
        .as("removed or changed, with no gain and upgrade step in CHANGELOG.md")
        .isEmpty();
    assertThat(actual)
        .filteredOn(it -> !listed.contains(it))
        .as("new: to make it API, add its line from %s to api/", found)
        .isEmpty();
  }

  /** A line for each public type and for each of its members, as javap prints them. */
  private static SortedSet<String> signatures(Path classes, List<String> packages)
      throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-protected", "-constants"));
    for (String name : packages) {
      try (Stream<Path> files = Files.list(classes.resolve(name.replace('.', '/')))) {
        files.map(Path::toString).filter(it -> it.endsWith(".class")).forEach(arguments::add);
      }
    }
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    int exitCode =
        ToolProvider.findFirst("javap")
            .orElseThrow()
            .run(out, out, arguments.toArray(String[]::new));
    assertThat(exitCode).as(text.toString()).isZero();

    SortedSet<String> lines = new TreeSet<>();
    String type = null;
    for (String line :
        JAVA_LANG
            .matcher(text.toString())
            .replaceAll("")
            .replace("synchronized ", "")
            .lines()
            .toList()) {
      if (line.endsWith("{")) {
        type =
            line.startsWith("public")
                ? line.replaceAll(".*?(?:class|interface) ([\\w.$]+).*", "$1")
                : null;
      }
      if (type != null && line.matches(" *(public|protected) .*")) {
        lines.add(type + ": " + line.replaceAll("( \\{|;)$", "").strip());
      }
    }
    return lines;
  }
}
