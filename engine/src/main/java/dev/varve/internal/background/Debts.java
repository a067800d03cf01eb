package dev.varve.internal.background;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.policy.Debt;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The compaction debt of each keyspace, with running totals. Pacing asks for the total after every
 * step of a job, so only the keyspaces that have a job are recomputed. For one thread at a time.
 */
final class Debts {
  /**
   * The debt of one keyspace, or of all.
   *
   * @param pressure the highest ratio of any one debt to its allowance
   */
  record Owed(long levelBytes, long blobBytes, double pressure) {
    static Owed of(PlannerInput input, List<Debt.Progress> underWay) {
      double levels = input.isDue() ? Math.max(0, input.debt().bytes(underWay)) : 0;
      double blobs = input.blobDebtBytes();
      for (Debt.Progress job : underWay) {
        blobs -= blobs > 0 ? job.share() * input.blobGc().paidBy(job.plan()) : 0;
      }
      return new Owed(
          (long) Math.ceil(levels),
          (long) Math.ceil(Math.max(0, blobs)),
          Math.max(
              levels > 0 ? levels / input.levelAllowanceBytes() : 0,
              blobs > 0 ? blobs / input.blobAllowanceBytes() : 0));
    }
  }

  private record Debtor(int keyspace, Owed owed) {}

  private final Map<Integer, Debtor> debtors = new HashMap<>();
  private final NavigableSet<Debtor> byPressure =
      new TreeSet<>(
          Comparator.<Debtor>comparingDouble(it -> -it.owed().pressure())
              .thenComparingInt(Debtor::keyspace));
  private NumberMap<PlannerInput> plannerInputs = NumberMap.empty();
  private long levelBytes;
  private long blobBytes;

  /** True during a change. If an {@code Error} leaves it true, the whole object must be rebuilt. */
  private boolean isTorn;

  /** Returns the debts for the latest inputs: this object, updated, or a new one if it is torn. */
  Debts following(NumberMap<PlannerInput> latest) {
    if (isTorn) {
      return new Debts().following(latest);
    }
    isTorn = true;
    latest.compareWith(plannerInputs, (id, _, input) -> update((int) id, input));
    plannerInputs = latest;
    isTorn = false;
    return this;
  }

  /** The debt of all but some keyspaces, less what the jobs of each keyspace have paid so far. */
  Owed total(Map<Integer, List<Debt.Progress>> underWay, Set<Integer> except) {
    long levels = levelBytes;
    long blobs = blobBytes;
    double pressure = 0;
    for (Debtor debtor : byPressure) {
      if (!underWay.containsKey(debtor.keyspace()) && !except.contains(debtor.keyspace())) {
        pressure = debtor.owed().pressure();
        break;
      }
    }
    Set<Integer> changed = new HashSet<>(except);
    changed.addAll(underWay.keySet());
    for (int keyspace : changed) {
      Debtor debtor = debtors.get(keyspace);
      if (debtor != null) {
        Owed left =
            except.contains(keyspace)
                ? new Owed(0, 0, 0)
                : Owed.of(
                    requireNonNull(plannerInputs.get(keyspace)),
                    requireNonNull(underWay.get(keyspace)));
        levels += left.levelBytes() - debtor.owed().levelBytes();
        blobs += left.blobBytes() - debtor.owed().blobBytes();
        pressure = Math.max(pressure, left.pressure());
      }
    }
    return new Owed(levels, blobs, pressure);
  }

  private void update(int keyspace, @Nullable PlannerInput input) {
    Debtor old = debtors.remove(keyspace);
    if (old != null) {
      byPressure.remove(old);
      levelBytes -= old.owed().levelBytes();
      blobBytes -= old.owed().blobBytes();
    }
    if (input != null) {
      Debtor debtor = new Debtor(keyspace, Owed.of(input, List.of()));
      debtors.put(keyspace, debtor);
      byPressure.add(debtor);
      levelBytes += debtor.owed().levelBytes();
      blobBytes += debtor.owed().blobBytes();
    }
  }
}
