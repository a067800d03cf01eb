package dev.varve.bench.suite;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.StepResult;
import dev.varve.options.ReadMode;
import java.util.List;

/**
 * The default suite: the sequence of steps that Mark Callaghan runs on RocksDB releases.
 *
 * <ul>
 *   <li>{@code fillseq} loads a new store in key order on one thread.
 *   <li>{@code readrandom} gets random keys.
 *   <li>{@code fwdrange} seeks to a random key and copies 10 rows out.
 *   <li>{@code multireadrandom} gets 10 unrelated keys in a batch. Each key counts as an operation.
 *   <li>{@code overwritesome} makes random puts, a tenth as many as there are rows.
 *   <li>{@code flush_mt_l0} flushes the memtable and moves level 0 down.
 *   <li>{@code revrangewhilewriting}, {@code fwdrangewhilewriting} and {@code readwhilewriting}
 *       read backward ranges, forward ranges and single keys beside a writer that puts 2 MiB a
 *       second.
 *   <li>{@code overwriteandwait} makes as many random puts as there are rows, and flushes.
 * </ul>
 *
 * <p>The one configuration has a name like {@code cached-buffered-lz4}. It starts with {@code
 * uncached} if the data does not fit in the engine's cache, and with {@code iobound} if reads go to
 * the device.
 */
final class SequenceSuite implements Experiment {

  @Override
  public Defaults defaults(boolean quick) {
    return quick ? Defaults.USUAL.sized(200_000, 0.75) : Defaults.USUAL;
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    return List.of(
        new Trial(
            List.of(options.base()),
            steps.fillseq(),
            steps.readrandom(),
            steps.fwdrange(),
            steps.multireadrandom(),
            steps.overwritesome(),
            steps.flushMtL0(),
            steps.revrangewhilewriting(),
            steps.fwdrangewhilewriting(),
            steps.readwhilewriting(),
            steps.overwrite("overwriteandwait", 1)));
  }

  /** In IO-bound runs, reports the two figures that changed when RocksDB 8.7 became 5% slower. */
  @Override
  public void addFindings(Sheet sheet) {
    Configuration config = sheet.configs().getFirst();
    if (!config.ioBound()) {
      return;
    }
    boolean direct = config.settings().readMode() == ReadMode.DIRECT;
    List<StepResult> overwrite = sheet.steps(config.name(), "overwriteandwait");
    sheet
        .row(
            "overwriteandwait: mean device read, KB",
            overwrite,
            step -> Sheet.scaled(step.meanReadRequestBytes(), 1e3))
        .beside(
            direct
                ? "published: about 120, and 9 in RocksDB 8.6.7"
                : "published: 28, and 9 in RocksDB 8.7");
    sheet
        .row(
            "overwriteandwait: compaction CPU over wall time",
            overwrite,
            step ->
                Sheet.quotient(
                    step.total(Counter.COMPACTION_CPU_SECONDS),
                    step.total(Counter.COMPACTION_SECONDS)))
        .beside(direct ? "" : "published: 0.99, and 0.92 in RocksDB 8.7");
  }
}
