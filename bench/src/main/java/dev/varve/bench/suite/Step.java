package dev.varve.bench.suite;

import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.workload.Workload;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One line of a suite's results: a workload, and the way it is driven. */
public sealed interface Step {
  String name();

  /** The number of clients, without a background writer. */
  default int threads() {
    return 1;
  }

  /** How often each store runs a step that is not cut into slices. */
  default int rounds() {
    return 1;
  }

  /** Whether it may run more rounds than planned, while a verdict is undecided. */
  default boolean canGoOn() {
    return rounds() > 1 || this instanceof Sliced;
  }

  /** A change for which the store is first reopened, unmeasured, and which then stays. */
  default @Nullable Tweak reopensWith() {
    return null;
  }

  /** Writes every row to a new store, on one thread, then flushes and waits for compaction. */
  record Load(String name, Workload workload, int rounds) implements Step {}

  /**
   * Writes a share of the rows in each round as fast as it can, then waits for compaction.
   *
   * @param flushes whether the step also pays for what it left in the memtables
   */
  record Write(
      String name,
      Workload workload,
      int threads,
      double shareOfRows,
      boolean flushes,
      int rounds,
      boolean canGoOn)
      implements Step {}

  /**
   * Makes requests that write, for a time in each round, then waits for compaction.
   *
   * @param flushes as in {@link Write}
   */
  record TimedWrite(
      String name,
      Workload workload,
      int threads,
      double seconds,
      boolean flushes,
      int rounds,
      @Nullable Tweak reopensWith)
      implements Step {
    TimedWrite on(int threads) {
      return new TimedWrite(name, workload, threads, seconds, flushes, rounds, reopensWith);
    }

    TimedWrite reopenedWith(Tweak tweak) {
      return new TimedWrite(name, workload, threads, seconds, flushes, rounds, tweak);
    }
  }

  /**
   * Sends requests on a fixed schedule, and times each from when it was due.
   *
   * @param rateStep the earlier step in which RocksDB showed what rate it sustains
   * @param shareOfRate the part of that rate that every engine is offered
   */
  record Paced(
      String name,
      Workload workload,
      double seconds,
      int rounds,
      String rateStep,
      double shareOfRate)
      implements Step {}

  /**
   * Runs for the run's duration, in short slices that alternate between the stores.
   *
   * @param writerPutsPerSecond the pace of one more thread that overwrites rows, or 0 for none
   * @param syncs whether the clients write, and sync each write. Otherwise they read
   */
  record Sliced(
      String name, Workload workload, int threads, double writerPutsPerSecond, boolean syncs)
      implements Step {
    Sliced named(String name) {
      return new Sliced(name, workload, threads, writerPutsPerSecond, syncs);
    }

    Sliced on(int threads) {
      return new Sliced(name, workload, threads, writerPutsPerSecond, syncs);
    }

    Sliced besideWriter(double putsPerSecond) {
      return new Sliced(name, workload, threads, putsPerSecond, syncs);
    }

    /** A copy with this many clients, whose name ends in that number. */
    Sliced numbered(int threads) {
      return named(name + "." + threads).on(threads);
    }

    /** A copy with one client, whose name ends in {@code .1}. */
    Sliced alone() {
      return numbered(1);
    }

    /** A copy with the same clients, whose name ends in {@code .n}. */
    Sliced together() {
      return named(name + ".n");
    }

    public boolean writes() {
      return syncs || writerPutsPerSecond > 0;
    }
  }

  /** Reshapes the store and waits for compaction, which counts as one operation. */
  record Maintain(String name, Consumer<Engine> action, @Nullable Tweak reopensWith)
      implements Step {}

  /**
   * Makes requests as db_bench does, and so leaves compaction's debt to whatever comes next.
   *
   * @param operations those of each thread, or {@code Long.MAX_VALUE} to go on for the turn's time
   * @param writer what one more thread does for as long as the others are at work, if anything
   */
  record Unsettled(
      String name,
      Workload workload,
      int threads,
      long operations,
      boolean syncs,
      @Nullable Workload writer,
      double writerPutsPerSecond)
      implements Step {}

  /** Closes the store, unmeasured, then opens it and gets a row, which counts as one operation. */
  record Reopen(String name, int rounds) implements Step {}
}
