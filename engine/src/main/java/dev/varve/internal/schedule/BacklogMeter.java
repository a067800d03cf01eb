package dev.varve.internal.schedule;

import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.pacing.Pacer;
import dev.varve.internal.policy.Debt;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Tells the pacer where the flushes and compactions of a store stand, after each of their steps.
 */
public final class BacklogMeter {
  /** The part of the sizes of earlier flushes that each flush keeps. */
  private static final double KEPT = 0.9;

  /** Compaction is behind once its debt is this part of the allowance. */
  private static final double BEHIND_SHARE = 0.6;

  final Surveys surveys;

  /** The compactions under way. */
  final List<Compaction> running = new CopyOnWriteArrayList<>();

  private final StoreState state;
  private Debts debts = new Debts();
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
    debts = debts.following(surveys.of(view.tables()));
    Debts.Owed total = debts.total(underWay(view.tables()));
    debtBytes = total.levelBytes() + total.blobBytes();
    behind = total.pressure() > BEHIND_SHARE;
    double memtableBytes =
        flushedMemtableBytes
            * (total.levelBytes() / flushedTableBytes + total.blobBytes() / flushedFileBytes);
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
                    memtableBytes,
                    total.pressure() == 0 ? 0 : memtableBytes / total.pressure()));
    if (failing || (total.pressure() == 0 && view.memtableCount() == 1)) {
      state.pacer().resume();
    }
  }

  /** By keyspace id. */
  private Map<Integer, List<Debt.Progress>> underWay(LiveTables tables) {
    Map<Integer, List<Debt.Progress>> jobs = new HashMap<>();
    for (Compaction job : running) {
      double progress = job.progress();
      // Once its edit is installed, the survey shows what a job has paid.
      if (progress > 0
          && tables.contains(job.plan().inputs().getFirst().tables().getFirst().number())) {
        jobs.computeIfAbsent(job.keyspace().id(), _ -> new ArrayList<>())
            .add(new Debt.Progress(job.plan(), progress, job.tableBytesWritten()));
      }
    }
    return jobs;
  }
}
