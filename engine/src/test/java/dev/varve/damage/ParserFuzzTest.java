package dev.varve.damage;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Crowd;
import dev.varve.testing.Seeds;
import dev.varve.testing.TinyStores;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Whatever bytes a parser gets, it accepts or refuses them, in bounded time and memory. */
@TinyStores
class ParserFuzzTest {
  private static final int INPUTS_PER_TARGET = 120;

  /** Jazzer limits its peak resident size, which on Linux starts at that of the parent process. */
  private static final List<String> SMALL_PARENT = List.of("timeout", "--signal=KILL", "4m");

  @Test
  void generatedInputs() {
    Set<String> accepted = new HashSet<>();
    Set<String> refused = new HashSet<>();
    try (Parsers parsers = new Parsers()) {
      Crowd.forEachSeed(
          1,
          0.03,
          seed -> {
            RandomGenerator random = new SplittableRandom(seed);
            for (Parsers.Target target : parsers.targets()) {
              assertThat(feed(target, new byte[0])).as("the sample of %s", target.name()).isTrue();
              for (int i = 0; i < INPUTS_PER_TARGET; i++) {
                byte[] patches = new byte[Patches.BYTES_EACH * random.nextInt(1, 4)];
                random.nextBytes(patches);
                (feed(target, patches) ? accepted : refused).add(target.name());
              }
            }
          });
      // Some targets give one answer to 19 inputs in 20, so a random seed may never see the other.
      if (!Seeds.isReplay()) {
        List<String> names = parsers.targets().stream().map(Parsers.Target::name).toList();
        assertThat(refused).as("targets that refused an input").containsAll(names);
        // If none were accepted, the checksums would not have been forged.
        assertThat(accepted).as("targets that accepted an input").containsAll(names);
      }
    }
  }

  /**
   * In one table, these patches make a bad frame and a pointer into a blob file that does not
   * exist.
   */
  @Test
  void aRepairTrustsNoForgedPointer() {
    try (Parsers parsers = new Parsers()) {
      byte[] patches = HexFormat.of().parseHex("a2e7ca76cdfb4c2a77a20475");
      assertThat(parsers.targets().stream().filter(target -> !feed(target, patches))).isNotEmpty();
    }
  }

  /** The corpus grows from one run to the next. After a failure it stays, with the input. */
  @Test
  @EnabledIf(value = "dev.varve.testing.Seeds#isLongForm", disabledReason = "Long form only")
  void inputsGuidedByCoverage(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) {
    Seeds.forEach(
        1,
        0.1,
        seed -> {
          List<String> jvmOptions =
              List.of(
                  ChildJvm.NATIVE_ACCESS,
                  "-Xmx512m",
                  "-Duser.dir=" + folder,
                  "-Djazzer.internal.basedir=" + folder);
          List<String> jazzer =
              ChildJvm.command(
                  jvmOptions,
                  Jazzer.class,
                  "--target_class=" + ParserFuzzer.class.getName(),
                  "--instrumentation_includes=dev.varve.internal.**",
                  "-seed=" + (int) (seed % Integer.MAX_VALUE),
                  "-timeout=60",
                  "-max_len=128",
                  "-len_control=0",
                  "-artifact_prefix=" + folder + "/",
                  folder);
          String printed = ChildJvm.run(ChildJvm.behind(SMALL_PARENT, jazzer));
          assertThat(printed).containsPattern("Done [0-9]+ runs");
          printed.lines().filter(line -> line.contains("DONE")).forEach(System.out::println);
        });
  }

  private static boolean feed(Parsers.Target target, byte[] patches) {
    try {
      return ParserFuzzer.feed(target, ByteBuffer.wrap(patches));
    } catch (Exception | AssertionError e) {
      throw new AssertionError(
          target.name() + " with patches " + HexFormat.of().formatHex(patches) + ": " + e, e);
    }
  }
}
