package dev.varve.internal.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.policy.Scope;
import dev.varve.internal.policy.Terrain;
import dev.varve.internal.tree.RunChange;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What one keyspace is due for, and where its garbage has yet to be looked for. Immutable.
 *
 * @param top what level 0 is due for, if anything
 * @param lower what the other levels and the blob files are due for
 * @param drops where there may be tables to drop; null if nowhere
 * @param rewrites the same for tables that are worth rewriting
 * @param untilSequence the first write that readers must pass before more garbage can go
 */
record Agenda(
    Survey survey,
    @Nullable Choice top,
    List<Choice> lower,
    @Nullable Scope drops,
    @Nullable Scope rewrites,
    long untilSequence) {

  /** Asks the policies again, for a keyspace whose files have changed. */
  static Agenda of(Survey survey, @Nullable Agenda earlier) {
    Terrain terrain = survey.terrain();
    LayoutPolicy layout = new LayoutPolicy(terrain);
    List<Choice> lower = new ArrayList<>();
    layout.chooseLower().forEach(it -> lower.add(new Choice(survey, it.plan(), it.urgency())));
    // Blob files come after all levels, whose merges evacuate them on the way.
    survey
        .evacuation()
        .choose(terrain.tree())
        .ifPresent(plan -> lower.add(new Choice(survey, plan, 0)));
    Choice top =
        layout.chooseTop().map(it -> new Choice(survey, it.plan(), it.urgency())).orElse(null);
    if (earlier == null) {
      return new Agenda(survey, top, lower, Scope.ALL, Scope.ALL, Long.MAX_VALUE);
    }
    List<RunChange> changes = terrain.tree().changesSince(earlier.survey.terrain().tree());
    return new Agenda(survey, top, lower, earlier.drops, earlier.rewrites, earlier.untilSequence)
        .widened(scope -> changes.stream().reduce(scope, Scope::with, (one, _) -> one));
  }

  int keyspace() {
    return survey.keyspace().id();
  }

  /** When a table will have expired enough to be rewritten. */
  long untilTime() {
    return survey.totals().quarterExpiry();
  }

  Agenda afterTime() {
    return widened(scope -> scope);
  }

  Agenda afterReaders() {
    return new Agenda(survey, top, lower, drops, rewrites, Long.MAX_VALUE)
        .widened(scope -> scope.withWritesFrom(untilSequence));
  }

  /** After a search that found none, though it would once readers pass {@code unsettled}. */
  Agenda withNoDrops(long unsettled) {
    return new Agenda(survey, top, lower, null, rewrites, Math.min(untilSequence, unsettled));
  }

  Agenda withNoRewrites(long unsettled) {
    return new Agenda(survey, top, lower, drops, null, Math.min(untilSequence, unsettled));
  }

  private Agenda widened(UnaryOperator<Scope> wider) {
    return new Agenda(
        survey,
        top,
        lower,
        wider.apply(requireNonNullElse(drops, Scope.EXPIRED)),
        wider.apply(requireNonNullElse(rewrites, Scope.EXPIRED)),
        untilSequence);
  }
}
