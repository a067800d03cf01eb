package dev.varve.internal.background;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.state.Horizon;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The agendas of all keyspaces, indexed in each order in which the planner reads them. Changing one
 * takes logarithmic time. For one thread at a time.
 */
final class Agendas {
  final NavigableSet<Agenda.Due> level0 = new TreeSet<>(mostUrgentFirst());
  final NavigableSet<Agenda.Due> lower = new TreeSet<>(mostUrgentFirst());

  /** The ids of the keyspaces to search for tables to drop. The next set is for rewrites. */
  final NavigableSet<Integer> withDrops = new TreeSet<>();

  final NavigableSet<Integer> withRewrites = new TreeSet<>();

  private final NavigableSet<Agenda> byReaders = new TreeSet<>(soonestFirst(Agenda::untilSequence));
  private final NavigableSet<Agenda> byTime = new TreeSet<>(soonestFirst(Agenda::untilTime));
  private final Map<Integer, Agenda> byKeyspace = new HashMap<>();
  private NumberMap<PlannerInput> plannerInputs = NumberMap.empty();

  /** True during a change. If an {@code Error} leaves it true, the whole object must be rebuilt. */
  private boolean isTorn;

  /**
   * Returns the agendas for the latest inputs: this object, updated, or a new one if it is torn.
   */
  Agendas following(NumberMap<PlannerInput> latest) {
    if (isTorn) {
      return new Agendas().following(latest);
    }
    isTorn = true;
    latest.compareWith(
        plannerInputs,
        (id, _, input) -> {
          Agenda earlier = remove((int) id);
          if (input != null) {
            add(Agenda.of(input, earlier));
          }
        });
    plannerInputs = latest;
    isTorn = false;
    return this;
  }

  Agenda of(int keyspace) {
    return requireNonNull(byKeyspace.get(keyspace));
  }

  void replace(Agenda agenda) {
    isTorn = true;
    remove(agenda.keyspace());
    add(agenda);
    isTorn = false;
  }

  /**
   * Marks for another search the keyspaces whose readers have moved on or whose rows have expired.
   */
  void advanceTo(Horizon horizon) {

    while (untilSequence() != Long.MAX_VALUE && untilSequence() <= horizon.seenByAll()) {
      replace(byReaders.first().afterReaders());
    }
    byTime.stream()
        .takeWhile(agenda -> agenda.untilTime() <= horizon.time())
        .toList()
        .forEach(agenda -> replace(agenda.afterTime()));
  }

  long untilSequence() {
    return byReaders.isEmpty() ? Long.MAX_VALUE : byReaders.first().untilSequence();
  }

  long untilTime() {
    return byTime.isEmpty() ? Expiry.NEVER : byTime.first().untilTime();
  }

  boolean hasNothingDue() {
    return level0.isEmpty() && lower.isEmpty() && withDrops.isEmpty() && withRewrites.isEmpty();
  }

  private void add(Agenda agenda) {
    byKeyspace.put(agenda.keyspace(), agenda);
    byReaders.add(agenda);
    byTime.add(agenda);
    agenda.due().forEach(due -> (due.level() == 0 ? level0 : lower).add(due));
    if (agenda.drops() != null) {
      withDrops.add(agenda.keyspace());
    }
    if (agenda.rewrites() != null) {
      withRewrites.add(agenda.keyspace());
    }
  }

  private @Nullable Agenda remove(int keyspace) {
    Agenda agenda = byKeyspace.remove(keyspace);
    if (agenda != null) {
      byReaders.remove(agenda);
      byTime.remove(agenda);
      agenda.due().forEach(due -> (due.level() == 0 ? level0 : lower).remove(due));
      withDrops.remove(keyspace);
      withRewrites.remove(keyspace);
    }
    return agenda;
  }

  private static Comparator<Agenda.Due> mostUrgentFirst() {
    return Comparator.comparingDouble(Agenda.Due::urgency)
        .reversed()
        .thenComparingInt(Agenda.Due::keyspace)
        .thenComparingInt(Agenda.Due::level);
  }

  private static Comparator<Agenda> soonestFirst(ToLongFunction<Agenda> until) {
    return Comparator.comparingLong(until).thenComparingInt(Agenda::keyspace);
  }
}
