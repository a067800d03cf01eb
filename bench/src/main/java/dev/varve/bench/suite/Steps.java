package dev.varve.bench.suite;

import static dev.varve.bench.engine.Client.Direction.FORWARD;
import static dev.varve.bench.engine.Client.Direction.REVERSE;

import dev.varve.bench.engine.Engine;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.Reads;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Writes;
import java.util.function.Consumer;

/** The steps that suites share, sized by a run's options. Most have their names from db_bench. */
record Steps(RunOptions options, DataSpec data) {
  private static final double WRITER_BYTES_PER_SECOND = 2 << 20;
  private static final int RANGE_ROWS = 10;
  private static final int BATCH_KEYS = 10;

  Steps(RunOptions options) {
    this(options, options.base().data());
  }

  /** The steps for other rows than those of the options. */
  Steps on(DataSpec data) {
    return new Steps(options, data);
  }

  Step fillseq() {
    return new Step.Load("fillseq", Writes::sequential, options.pairs());
  }

  Step fillrandom() {
    return new Step.Load("fillrandom", Writes::shuffled, options.pairs());
  }

  Step overwritesome() {
    return shaping("overwritesome", 0.1, /* flushes= */ false);
  }

  /**
   * Overwrites a share of the rows in each round. Its time includes flushing and compacting them.
   */
  Step overwrite(String name, double shareOfRows) {
    return new Step.Write(
        name,
        Writes::random,
        options.threads(),
        shareOfRows,
        /* flushes= */ true,
        options.pairs(),
        /* canGoOn= */ options.pairs() > 1);
  }

  /**
   * Overwrites that shape the tree for later steps. Their total must be fixed, so it is divided
   * among the rounds, and an undecided verdict adds no rounds.
   */
  Step shaping(String name, double shareOfRows, boolean flushes) {
    return new Step.Write(
        name,
        Writes::random,
        options.threads(),
        shareOfRows / options.pairs(),
        flushes,
        options.pairs(),
        /* canGoOn= */ false);
  }

  /**
   * A mix of reads and writes. It runs in rounds of half the duration, because a slice would be too
   * short to include its share of compaction.
   */
  Step.TimedWrite mixed(String name, Workload workload) {
    return new Step.TimedWrite(
        name,
        workload,
        options.threads(),
        options.durationSeconds() / 2,
        /* flushes= */ false,
        options.pairs(),
        null);
  }

  Step flushMtL0() {
    Consumer<Engine> flush = Engine::flush;
    return new Step.Maintain("flush_mt_l0", flush.andThen(Engine::compactRecent), null);
  }

  Step compact() {
    return new Step.Maintain("compact", Engine::compactAll, null);
  }

  Step.Sliced readrandom() {
    return read("readrandom", Reads::point);
  }

  Step.Sliced multireadrandom() {
    return read("multireadrandom", Reads.batches(BATCH_KEYS));
  }

  Step.Sliced fwdrange() {
    return read("fwdrange", Reads.ranges(FORWARD, RANGE_ROWS));
  }

  Step.Sliced revrange() {
    return read("revrange", Reads.ranges(REVERSE, RANGE_ROWS));
  }

  Step readwhilewriting() {
    return whileWriting(read("read", Reads::point));
  }

  Step fwdrangewhilewriting() {
    return whileWriting(fwdrange());
  }

  Step revrangewhilewriting() {
    return whileWriting(revrange());
  }

  Step.Sliced read(String name, Workload workload) {
    return new Step.Sliced(name, workload, options.threads(), 0, /* syncs= */ false);
  }

  Step.Sliced syncedOverwrite(String name) {
    return new Step.Sliced(name, Writes::random, options.threads(), 0, /* syncs= */ true);
  }

  private Step whileWriting(Step.Sliced read) {
    return read.named(read.name() + "whilewriting")
        .besideWriter(WRITER_BYTES_PER_SECOND / data.rowBytes());
  }
}
