package dev.varve.bench.suite;

import static dev.varve.bench.engine.Client.Direction.FORWARD;
import static dev.varve.bench.engine.Client.Direction.REVERSE;

import dev.varve.bench.engine.Engine;
import dev.varve.bench.suite.Step.Load;
import dev.varve.bench.suite.Step.Maintain;
import dev.varve.bench.suite.Step.Read;
import dev.varve.bench.suite.Step.Write;
import dev.varve.bench.workload.Reads;
import dev.varve.bench.workload.Writes;
import java.util.List;

/** An experiment: steps that run in order on one store per engine. */
public enum Suite {
  /** The sequence that Mark Callaghan runs on RocksDB releases. */
  SEQUENCE;

  private static final long WRITER_BYTES_PER_SECOND = 2L << 20;

  public List<Step> steps() {
    return switch (this) {
      case SEQUENCE -> sequence();
    };
  }

  /**
   * Finds a step by name.
   *
   * @throws IllegalArgumentException if the suite has none of that name
   */
  public Step step(String name) {
    for (Step step : steps()) {
      if (step.name().equals(name)) {
        return step;
      }
    }
    List<String> names = steps().stream().map(Step::name).toList();
    throw new IllegalArgumentException("no step '" + name + "'; the steps are " + names);
  }

  private static List<Step> sequence() {
    return List.of(
        new Load("fillseq", Writes::sequential),
        new Read("readrandom", Reads::point),
        new Read("fwdrange", Reads.ranges(FORWARD, 10)),
        new Read("multireadrandom", Reads.batches(10)),
        new Write("overwritesome", Writes::random, 0.1, /* flushes= */ false),
        new Maintain("flush_mt_l0", Suite::emptyMemtablesAndTopLevel),
        new Read("revrangewhilewriting", Reads.ranges(REVERSE, 10), WRITER_BYTES_PER_SECOND),
        new Read("fwdrangewhilewriting", Reads.ranges(FORWARD, 10), WRITER_BYTES_PER_SECOND),
        new Read("readwhilewriting", Reads::point, WRITER_BYTES_PER_SECOND),
        new Write("overwriteandwait", Writes::random, 1.0, /* flushes= */ true));
  }

  private static void emptyMemtablesAndTopLevel(Engine engine) {
    engine.flush();
    engine.compactRecent();
  }
}
