package dev.varve.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Five queries after Nexmark on both backends, in interleaved pairs. It is run by name, and takes
 * {@code -Dpairs}, {@code -Dqueries}, {@code -Devents} and {@code -DmanagedMib}.
 */
class NexmarkBenchmark {
  private static final List<String> COLUMNS =
      List.of(
          "events/s",
          "state MB",
          "checkpoint ms",
          "uploaded MB",
          "restore ms",
          "1 to 2 ms",
          "2 to 1 ms",
          "peak MiB");

  /** RocksDB is faster with it, and Flink's images preload it. */
  private static final Path JEMALLOC = Path.of("/usr/lib/x86_64-linux-gnu/libjemalloc.so.2");

  @Test
  void run(@TempDir Path folder) throws Exception {
    String queries = System.getProperty("queries", String.join(",", NexmarkRun.QUERIES.keySet()));
    System.out.println("Medians of Varve / RocksDB. jemalloc: " + Files.exists(JEMALLOC));
    List<Double> medians = new ArrayList<>();
    for (String query : queries.split(",", -1)) {
      Map<Backend, List<double[]>> runs =
          Map.of(Backend.VARVE, new ArrayList<>(), Backend.ROCKSDB, new ArrayList<>());
      List<Backend> order = List.of(Backend.VARVE, Backend.ROCKSDB);
      int pairs = Integer.getInteger("pairs", 3);
      for (int pair = 0; pair < pairs; pair++, order = order.reversed()) {
        for (Backend backend : order) {
          runs.get(backend)
              .add(measure(backend, query, Files.createDirectory(folder.resolve("run"))));
        }
      }
      for (int column = 0; column < COLUMNS.size(); column++) {
        System.out.printf(
            "%s %s: %,.0f / %,.0f%n",
            query,
            COLUMNS.get(column),
            median(runs.get(Backend.VARVE), column),
            median(runs.get(Backend.ROCKSDB), column));
      }
      double[] ratios =
          IntStream.range(0, pairs)
              .mapToDouble(
                  i -> runs.get(Backend.VARVE).get(i)[0] / runs.get(Backend.ROCKSDB).get(i)[0])
              .sorted()
              .toArray();
      medians.add(median(ratios));
      System.out.printf(
          "%s: %.2f (%.2f to %.2f)%n", query, median(ratios), ratios[0], ratios[pairs - 1]);
    }
    System.out.printf(
        "geometric mean: %.2f%n",
        Math.exp(medians.stream().mapToDouble(Math::log).average().orElseThrow()));
  }

  private static double[] measure(Backend backend, String query, Path folder) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(
        List.of(
            "-Xms512m",
            "-Xmx512m",
            "--enable-native-access=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + folder));
    Stream.of("events", "managedMib")
        .filter(it -> System.getProperty(it) != null)
        .forEach(it -> command.add("-D" + it + "=" + System.getProperty(it)));
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            NexmarkRun.class.getName(),
            backend.name(),
            query,
            folder.toString()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    if (Files.exists(JEMALLOC)) {
      builder.environment().put("LD_PRELOAD", JEMALLOC.toString());
    }
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    FileUtils.deleteDirectory(folder.toFile());
    String line =
        output.lines().filter(it -> it.startsWith(NexmarkRun.MARK)).findAny().orElseThrow();
    return Stream.of(line.substring(NexmarkRun.MARK.length()).split(" "))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }

  private static double median(List<double[]> runs, int column) {
    return median(runs.stream().mapToDouble(it -> it[column]).toArray());
  }

  private static double median(double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
