package dev.varve.bench.suite;

import dev.varve.bench.engine.Engine;
import dev.varve.bench.workload.Workload;
import java.util.function.Consumer;

/** One line of a suite's results. */
public sealed interface Step {
  String name();

  /** Writes every row once, on one thread, then flushes and waits for compaction. */
  record Load(String name, Workload workload) implements Step {}

  /**
   * Writes a share of the rows, on all threads, then waits for compaction.
   *
   * @param flushes whether the step also pays for what it left in the memtables
   */
  record Write(String name, Workload workload, double shareOfRows, boolean flushes)
      implements Step {}

  /**
   * Reads for a time, which the engines share in short slices.
   *
   * @param writerBytesPerSecond the pace of one more thread that overwrites rows, or 0 for none
   */
  record Read(String name, Workload workload, long writerBytesPerSecond) implements Step {
    Read(String name, Workload workload) {
      this(name, workload, 0);
    }
  }

  /** Reshapes the store and waits for compaction, which counts as one operation. */
  record Maintain(String name, Consumer<Engine> action) implements Step {}
}
