package dev.varve.internal.schedule;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.policy.Evacuation;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.table.Damage;
import dev.varve.internal.table.DamagedFiles;
import org.jspecify.annotations.Nullable;

/** Surveys a keyspace once for each version of its files and of their damage. */
final class Surveys {
  private final DamagedFiles damage;

  @GuardedBy("this")
  private NumberMap<LiveTables.Member> surveyed = NumberMap.empty();

  @GuardedBy("this")
  private NumberMap<Damage> surveyedDamage = NumberMap.empty();

  @GuardedBy("this")
  private NumberMap<Survey> latest = NumberMap.empty();

  Surveys(DamagedFiles damage) {
    this.damage = damage;
  }

  NumberMap<Damage> damage() {
    return damage.all();
  }

  /**
   * By keyspace id. It costs in proportion to the keyspaces that have changed since the last call,
   * and a look at every keyspace for each file whose damage has.
   */
  synchronized NumberMap<Survey> of(LiveTables tables) {
    NumberMap<Damage> damageNow = damage.all();
    NumberMap<LiveTables.Member> members = tables.members();
    members.compareWith(surveyed, (id, _, member) -> survey(tables, id, member, damageNow));
    surveyed = members;
    damageNow.compareWith(
        surveyedDamage,
        (file, _, _) ->
            tables
                .catalog()
                .ownerOf(file)
                .ifPresent(it -> survey(tables, it.id(), members.get(it.id()), damageNow)));
    surveyedDamage = damageNow;
    return latest;
  }

  private synchronized void survey(
      LiveTables tables, long id, LiveTables.@Nullable Member member, NumberMap<Damage> damageNow) {
    Survey earlier = latest.get(id);
    Evacuation evacuation = earlier == null ? Evacuation.NONE : earlier.evacuation();
    NumberMap<Survey> nextLatest =
        latest.with(
            id,
            member == null ? null : Survey.of(tables, member.keyspace(), damageNow, evacuation));
    // The two change together, whatever an Error interrupts.
    surveyed = surveyed.with(id, member);
    latest = nextLatest;
  }
}
