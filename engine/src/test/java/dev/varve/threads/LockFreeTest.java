package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.testing.ChildJvm;
import dev.varve.testing.Seeds;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the jcstress tests of every source file named {@code *Stress.java}, in the long form only.
 * {@code -Dvarve.test.stress=Name} picks the files that start so. Their harness is generated here,
 * so that other builds do not pay for it.
 */
class LockFreeTest {
  private static final double SHARE = 0.1;

  /** Less would not get past the compilers. */
  private static final long MIN_MILLIS = 2000;

  @TempDir Path folder;

  @Test
  void noProtocolHasAForbiddenOutcome() throws Exception {
    assumeTrue(Seeds.isLongForm(), "Only in the long form");
    assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "A race needs two processors");
    String classPath = folder + File.pathSeparator + System.getProperty("java.class.path");
    run("javac", List.of("-proc:full", "-d", folder.toString(), "-cp", classPath), sources());
    int tests = Files.readAllLines(folder.resolve("META-INF/TestList")).size();
    long millis = (long) (SHARE * 1000 * Long.getLong("varve.test.seconds") / tests);

    String report =
        run(
            "java",
            List.of(
                "-Djcstress.link.address=127.0.0.1", "-cp", classPath, "org.openjdk.jcstress.Main"),
            List.of(
                "-v",
                "-f=1",
                "-fsm=1",
                "-iters=1",
                "-sc=false",
                "-pth=false",
                "-time=" + Math.max(MIN_MILLIS, millis),
                // Each state holds pages. Short strides also make the actors meet more often.
                "-strideSize=4",
                "-strideCount=16",
                "-jvmArgs=-ea " + ChildJvm.NATIVE_ACCESS));

    System.out.println(report.substring(report.indexOf("RUN RESULTS")));
    assertThat(report).contains("All remaining tests: " + tests + " matching test results");
  }

  private static List<String> sources() throws IOException {
    String pattern = System.getProperty("varve.test.stress", "") + ".*Stress\\.java";
    try (Stream<Path> files = Files.walk(Path.of("src/test/java").toAbsolutePath())) {
      return files
          .filter(file -> file.getFileName().toString().matches(pattern))
          .map(Path::toString)
          .toList();
    }
  }

  /** Runs a tool of the JDK in the folder, where jcstress leaves its reports. */
  private String run(String tool, List<String> options, List<String> arguments) throws Exception {
    List<String> command = new ArrayList<>(options);
    command.addFirst(Path.of(System.getProperty("java.home"), "bin", tool).toString());
    command.addAll(arguments);
    Path output = folder.resolve(tool + ".txt");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      int exitCode = process.waitFor();
      String printed = Files.readString(output);
      assertThat(exitCode).as(printed).isZero();
      return printed;
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
