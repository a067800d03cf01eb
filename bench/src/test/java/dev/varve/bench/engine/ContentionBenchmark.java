package dev.varve.bench.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.worker.Jemalloc;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Varve under contention, in alternating pairs of runs. They run only when they are named: see
 * docs/internals/testing.md.
 */
class ContentionBenchmark {
  private static final int PAIRS = Integer.getInteger("pairs", 5);

  /** {@code classPath} goes before that of the tests. */
  private record Side(ContendedWork work, String engine, String classPath) {}

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"UNIFORM_PUTS", "SKEWED_PUTS", "SYNCED_PUTS", "TRANSFERS"})
  void overRocksDb(ContendedWork work) throws Exception {
    System.out.println("jemalloc: " + !Jemalloc.environment().isEmpty());
    compare(new Side(work, "varve", ""), new Side(work, "rocksdb", ""));
  }

  @ParameterizedTest
  @EnumSource(names = "INCREMENT_AND_GET")
  void overAPutAndAGet(ContendedWork work) throws Exception {
    compare(new Side(work, "varve", ""), new Side(ContendedWork.PUT_AND_GET, "varve", ""));
  }

  /** The baseline is the folder of another distribution. */
  @ParameterizedTest
  @EnumSource(names = {"ONE_WRITER", "ONE_READER"})
  @EnabledIfSystemProperty(named = "baseline", matches = ".+")
  void overTheBaseline(ContendedWork work) throws Exception {
    String jars = Path.of(System.getProperty("baseline"), "lib") + "/*" + File.pathSeparator;
    compare(new Side(work, "varve", ""), new Side(work, "varve", jars));
  }

  private void compare(Side first, Side second) throws Exception {
    double[] ratios = new double[PAIRS];
    for (int pair = 0; pair < PAIRS; pair++) {
      ratios[pair] = pair % 2 == 0 ? rate(first) / rate(second) : 1 / (rate(second) / rate(first));
    }
    Arrays.sort(ratios);
    System.out.printf(
        "%s: %.2f (%.2f to %.2f)%n", first.work(), ratios[PAIRS / 2], ratios[0], ratios[PAIRS - 1]);
  }

  private double rate(Side side) throws Exception {
    File store = folder.resolve("store").toFile();
    ProcessBuilder command =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Xmx512m",
                "-cp",
                side.classPath() + System.getProperty("java.class.path"),
                ContendedWork.class.getName(),
                side.work().name(),
                side.engine(),
                store.toString())
            .redirectErrorStream(true);
    if (side.engine().equals("rocksdb")) {
      command.environment().putAll(Jemalloc.environment());
    }
    Process child = command.start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8).strip();
    assertThat(child.waitFor()).as(output).isZero();
    assertThat(store.listFiles()).allMatch(File::delete);
    String[] figures = output.lines().toList().getLast().split(" ", -1);
    System.out.printf("  %s: %s a second, %s write calls each%n", side, figures[0], figures[1]);
    return Double.parseDouble(figures[0]);
  }
}
