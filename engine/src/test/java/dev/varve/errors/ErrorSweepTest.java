package dev.varve.errors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.ChildJvm;
import dev.varve.testing.Seeds;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Throws an {@code Error} at the Nth call within the engine, in each stage of a {@link Life}. No
 * acknowledged write may be lost, no lock stay held and no thread die, and the store must get well
 * by itself. A sweep has a JVM of its own, since the {@link Agent} slows every call.
 *
 * <p>The error is thrown once, or at every call until the engine returns. The sweep runs on the
 * simulated disk, and on real threads and files. There are tens of thousands of possible trials, so
 * a run takes a sample that its seed picks.
 */
class ErrorSweepTest {
  /** Each call here is struck in every simulated run: they decide which files make up the store. */
  private static final List<String> INSTALLS =
      List.of("internal/state/Views.publish", "internal/state/Installer.commit");

  /** Each call here is struck in every real run: no caller is left to catch what they throw. */
  private static final List<String> THREAD_BODIES =
      List.of(
          "internal/scheduler/ThreadScheduler.keepTime",
          "internal/scheduler/LaneThreads$Runner.serve");

  private static final String PASSED = "passed";

  @TempDir Path folder;

  private record Trial(Life.Stage stage, Strikes.Strike strike) {}

  @Test
  void aSimulatedStoreOutlivesAnErrorAtAnyCall() {
    sweep("simulated", 700);
  }

  @Test
  void soDoRealThreadsAndFiles() {
    sweep("real", 120);
  }

  private void sweep(String world, int trials) {
    int count = Integer.getInteger("varve.test.strikes", trials);
    Seeds.forEach(
        1,
        0.05,
        seed -> {
          List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, "-Xmn128m", Agent.option(folder));
          List<String> command = ChildJvm.command(jvm, Sweep.class, world, seed, count, folder);
          assertThat(ChildJvm.run(command)).endsWith(PASSED);
        });
  }

  /** Its arguments are the world, the seed, the number of trials and a folder. */
  static final class Sweep {
    private static volatile Trial current;

    private Sweep() {}

    public static void main(String[] arguments) {
      LogManager.getLogManager().reset();
      boolean isReal = arguments[0].equals("real");
      Random random = new Random(Long.parseLong(arguments[1]));
      Supplier<World> worlds =
          () -> isReal ? new RealWorld(Path.of(arguments[3])) : new SimulatedWorld();
      List<Trial> trials = new ArrayList<>();
      run(worlds, new Trial(Life.Stage.RECOVERY, null)); // It initializes the classes.
      for (Life.Stage stage : Life.Stage.values()) {
        trials.addAll(plan(stage, run(worlds, new Trial(stage, null)), isReal, random));
      }
      assertThat(Strikes.UNPROBED).isEmpty();
      Collections.shuffle(trials, random);
      System.out.println(trials.size() + " possible trials");
      watchForHangs();

      Set<Life.Stage> struck = EnumSet.noneOf(Life.Stage.class);
      int left = Integer.parseInt(arguments[2]);
      int failures = 0;
      for (Trial trial : trials) {
        if (left-- > 0 || !struck.contains(trial.stage) || isAlwaysStruck(trial, isReal)) {
          try {
            run(worlds, trial);
          } catch (RuntimeException | Error e) {
            System.out.println(trial);
            e.printStackTrace(System.out);
            if (isReal || ++failures == 20) {
              System.exit(1);
            }
          }
          if (Strikes.hasStruck()) {
            struck.add(trial.stage);
          }
        }
      }
      assertThat(failures).isZero();
      assertThat(struck).contains(Life.Stage.values());
      System.out.println(PASSED);
    }

    /** Two trials for each site that a stage reaches, at calls that the seed picks. */
    private static List<Trial> plan(Life.Stage stage, int[] counts, boolean isReal, Random random) {
      List<Trial> trials = new ArrayList<>();
      for (int site = 0; site < counts.length; site++) {
        // The simulated disk itself uses the native module, where the real one makes system calls.
        if (counts[site] > 0 && (isReal || !Strikes.nameOf(site).startsWith("io/"))) {
          for (Strikes.Length length : Strikes.Length.values()) {
            int occurrence = 1 + random.nextInt(counts[site]);
            trials.add(new Trial(stage, new Strikes.Strike(site, occurrence, length)));
          }
        }
      }
      return trials;
    }

    private static boolean isAlwaysStruck(Trial trial, boolean isReal) {
      String site = Strikes.nameOf(trial.strike.site());
      if (isReal) {
        return trial.stage == Life.Stage.CREATE
            ? site.startsWith("internal/scheduler/LaneThreads.start")
            : trial.stage == Life.Stage.RECOVERY
                && THREAD_BODIES.stream().anyMatch(site::startsWith);
      }
      return EnumSet.of(Life.Stage.FLUSH, Life.Stage.COMPACTION, Life.Stage.DROP)
              .contains(trial.stage)
          && INSTALLS.stream().anyMatch(site::startsWith);
    }

    private static int[] run(Supplier<World> worlds, Trial trial) {
      current = trial;
      try (World world = worlds.get()) {
        return new Life(world).strike(trial.stage, trial.strike);
      }
    }

    /** A lock that stays held shows as a hang, which must name its trial. */
    private static void watchForHangs() {
      Thread sweeper = Thread.currentThread();
      Thread.ofPlatform()
          .daemon()
          .start(() -> {
            for (Trial seen = null; !current.equals(seen); ) {
              seen = current;
              LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(70));
            }
            System.out.println(current + " hangs at " + List.of(sweeper.getStackTrace()));
            Runtime.getRuntime().halt(1);
          });
    }
  }
}
