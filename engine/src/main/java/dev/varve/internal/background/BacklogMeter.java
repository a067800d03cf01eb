package dev.varve.internal.background;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.compaction.Flush;
import dev.varve.internal.policy.Debt;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.DamagedFiles;
import dev.varve.internal.write.Pacer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Tells the pacer where the flushes and compactions of a store stand, after each of their steps.
 */
public final class BacklogMeter {
  /** The weight that the sums over earlier flushes keep when a new flush is added. */
  private static final double KEPT = 0.9;

  /** Compaction is behind once its debt is this part of the allowance. */
  private static final double BEHIND_SHARE = 0.6;

  final PlannerInputCache plannerInputs;

  /** The compactions under way. */
  final List<Compaction> running = new CopyOnWriteArrayList<>();

  /** The flush under way. */
  volatile @Nullable Flush flush;

  private final Views views;
  private final Health health;
  private final Pacer pacer;

  @GuardedBy("this")
  private Debts debts = new Debts();

  // Sums over recent flushes. They start from a guess that the first flush outweighs.
  @GuardedBy("this")
  private double flushedMemtableBytes = 2;

  @GuardedBy("this")
  private double flushedTableBytes = 1;

  @GuardedBy("this")
  private double flushedFileBytes = 1;

  private volatile long debtBytes;
  private volatile boolean behind;
  private volatile boolean isReporting;

  public BacklogMeter(Views views, Health health, Pacer pacer, DamagedFiles damage) {
    this.views = views;
    this.health = health;
    this.pacer = pacer;
    this.plannerInputs = new PlannerInputCache(damage);
  }

  /** The debt of compaction, as the bytes of flushed files. */
  public long debtBytes() {
    return debtBytes;
  }

  boolean isBehind() {
    return behind;
  }

  synchronized void flushed(long memtableBytes, long tableBytes, long fileBytes) {
    flushedMemtableBytes = KEPT * flushedMemtableBytes + memtableBytes + 1;
    flushedTableBytes = KEPT * flushedTableBytes + tableBytes + 1;
    flushedFileBytes = KEPT * flushedFileBytes + fileBytes + 1;
  }

  /**
   * Reports during a job. It is skipped while another thread reports, which gives the same figures.
   */
  void reportUnlessBusy() {
    if (!isReporting) {
      report();
    }
  }

  synchronized void report() {
    isReporting = true;
    try {
      measure();
    } finally {
      isReporting = false;
    }
  }

  @GuardedBy("this")
  private void measure() {
    ReadView view = views.current();
    debts = debts.following(plannerInputs.of(view.tables()));
    Map<Integer, List<Debt.Progress>> underWay = underWay(view.tables());
    Debts.Owed all = debts.total(underWay, Set.of());
    // Leave out keyspaces whose compactions fail, since slowing writers would not help them.
    Set<Integer> stuck = health.compactions().failing();
    Debts.Owed total = stuck.isEmpty() ? all : debts.total(underWay, stuck);
    debtBytes = all.levelBytes() + all.blobBytes();
    behind = total.pressure() > BEHIND_SHARE;
    double memtableBytes =
        flushedMemtableBytes
            * (total.levelBytes() / flushedTableBytes + total.blobBytes() / flushedFileBytes);
    long flushedSequence = view.version().flushed().lastSequence();
    boolean failing =
        health.inOutage()
            || health.flushes().failure() != null
            || stuck.contains(JobStatus.WHOLE_STORE);
    pacer.report(
        failing
            ? null
            : new Pacer.Backlog(
                flushedSequence,
                flushProgressBytes(flushedSequence),
                memtableBytes,
                total.pressure() == 0 ? 0 : memtableBytes / total.pressure()));
    if (failing || (total.pressure() == 0 && view.memtableCount() == 1)) {
      pacer.resume();
    }
  }

  /** How much of the memtables after a sequence number has been written out. */
  private double flushProgressBytes(long flushedSequence) {
    Flush job = flush;
    return job == null || job.precedingSequence() != flushedSequence
        ? 0
        : (double) job.memtableBytes()
            * job.entriesRead()
            / Math.max(1, job.lastSequence() - flushedSequence);
  }

  /** By keyspace id. */
  private Map<Integer, List<Debt.Progress>> underWay(LiveVersion tables) {
    Map<Integer, List<Debt.Progress>> jobs = new HashMap<>();
    for (Compaction job : running) {
      double progress = job.progress();
      // Skip a job whose edit is installed, since the planner's input already reflects it.
      if (progress > 0
          && tables.contains(job.plan().inputs().getFirst().tables().getFirst().number())) {
        jobs.computeIfAbsent(job.keyspace().id(), _ -> new ArrayList<>())
            .add(new Debt.Progress(job.plan(), progress, job.tableBytesWritten()));
      }
    }
    return jobs;
  }
}
