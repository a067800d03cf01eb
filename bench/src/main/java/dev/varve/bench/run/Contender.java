package dev.varve.bench.run;

import dev.varve.bench.report.Footprint;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.Searches;
import dev.varve.bench.worker.Turn;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Whatever takes turns in a step: a store in an engine's JVM, or the bare device. */
interface Contender {
  /** The name of the engine, or of the tool that reads the device. */
  String engine();

  String config();

  /** Replaces a store with a new one. */
  default void empty() throws IOException {}

  /** Reads all data into the cache where it is meant to be. */
  default void warmCache() throws IOException {}

  /** Returns null if the engine cannot run the step. */
  @Nullable Sample measure(Step step, Turn turn) throws IOException;

  /** Fails unless a store holds exactly the rows of its data. */
  default void checkRows() throws IOException {}

  /** The comparisons and probes of a step's reads, or null where they are not counted. */
  default @Nullable Searches count(Step step, Turn turn) throws IOException {
    return null;
  }

  /** The state that a step has left behind, or null where there is no store. */
  default @Nullable Footprint footprint() throws IOException {
    return null;
  }
}
