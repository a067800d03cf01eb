package dev.varve.internal.schedule;

import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.pacing.Pacer;
import dev.varve.internal.policy.Debt;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Tells the pacer where the flushes and compactions of a store stand, after each of their steps.
 */
public final class BacklogMeter {
  /** The part of the sizes of earlier flushes that each flush keeps. */
  private static final double KEPT = 0.9;

  /** Compaction is behind once its debt is this part of the allowance. */
  private static final double BEHIND_SHARE = 0.6;

  /** Debts, and the highest that any is over its own allowance. */
  private static final class Total {
    double bytes;
    double memtableBytes;
    double pressure;

    void add(double debtBytes, double allowanceBytes, double bytesPerMemtableByte) {
      if (debtBytes > 0) {
        bytes += debtBytes;
        memtableBytes += debtBytes / bytesPerMemtableByte;
        pressure = Math.max(pressure, debtBytes / allowanceBytes);
      }
    }
  }

  final Surveys surveys;

  /** The compactions under way. */
  final List<Compaction> running = new CopyOnWriteArrayList<>();

  private final StoreState state;
  private double flushProgressBytes;
  private long progressSequence;
  // Sums over recent flushes. They start from a guess that the first flush outweighs.
  private double flushedMemtableBytes = 2;
  private double flushedTableBytes = 1;
  private double flushedFileBytes = 1;
  private volatile long debtBytes;
  private volatile boolean behind;

  public BacklogMeter(StoreState state) {
    this.state = state;
    this.surveys = new Surveys(state);
  }

  /** The debt of compaction, as the bytes of flushed files. */
  public long debtBytes() {
    return debtBytes;
  }

  boolean isBehind() {
    return behind;
  }

  /** Notes how much of the memtables after a sequence number has been written out. */
  synchronized void flushAdvanced(long afterSequence, double memtableBytes) {
    progressSequence = afterSequence;
    flushProgressBytes = memtableBytes;
  }

  synchronized void flushed(long memtableBytes, long tableBytes, long fileBytes) {
    flushedMemtableBytes = KEPT * flushedMemtableBytes + memtableBytes + 1;
    flushedTableBytes = KEPT * flushedTableBytes + tableBytes + 1;
    flushedFileBytes = KEPT * flushedFileBytes + fileBytes + 1;
  }

  synchronized void report() {
    ReadView view = state.views().current();
    Total total = new Total();
    surveys.of(view.tables()).values().forEach(survey -> add(total, survey, view.tables()));
    debtBytes = (long) total.bytes;
    behind = total.pressure > BEHIND_SHARE;
    long flushedSequence = view.catalog().flushed().lastSequence();
    boolean failing = state.health().failure().isPresent();
    state
        .pacer()
        .report(
            failing
                ? null
                : new Pacer.Backlog(
                    flushedSequence,
                    progressSequence == flushedSequence ? flushProgressBytes : 0,
                    total.memtableBytes,
                    total.pressure == 0 ? 0 : total.memtableBytes / total.pressure));
    if (failing || (total.pressure == 0 && view.memtableCount() == 1)) {
      state.pacer().resume();
    }
  }

  private void add(Total total, Survey survey, LiveTables tables) {
    List<Debt.Progress> underWay = new ArrayList<>();
    double blobDebt = survey.blobDebtBytes();
    for (Compaction job : running) {
      double progress = job.progress();
      // Once its edit is installed, the survey shows what a job has paid.
      if (job.keyspace().equals(survey.keyspace())
          && progress > 0
          && tables.contains(job.plan().inputs().getFirst().tables().getFirst().number())) {
        underWay.add(new Debt.Progress(job.plan(), progress, job.tableBytesWritten()));
        blobDebt -= blobDebt > 0 ? progress * survey.evacuation().paidBy(job.plan()) : 0;
      }
    }
    total.add(
        survey.isDue() ? survey.debt().bytes(underWay) : 0,
        survey.levelAllowanceBytes(),
        flushedTableBytes / flushedMemtableBytes);
    total.add(blobDebt, survey.blobAllowanceBytes(), flushedFileBytes / flushedMemtableBytes);
  }
}
