package dev.varve.internal.background;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.policy.BlobGarbageCollection;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.table.Damage;
import dev.varve.internal.table.DamagedFiles;
import org.jspecify.annotations.Nullable;

/** Makes a keyspace's {@link PlannerInput} once for each state of its files and their damage. */
final class PlannerInputCache {
  private final DamagedFiles damage;

  @GuardedBy("this")
  private NumberMap<LiveVersion.Member> seen = NumberMap.empty();

  @GuardedBy("this")
  private NumberMap<Damage> seenDamage = NumberMap.empty();

  @GuardedBy("this")
  private NumberMap<PlannerInput> latest = NumberMap.empty();

  PlannerInputCache(DamagedFiles damage) {
    this.damage = damage;
  }

  NumberMap<Damage> damage() {
    return damage.all();
  }

  /**
   * The inputs by keyspace id. The cost is proportional to the keyspaces that have changed since
   * the last call, plus a look at every keyspace for each file whose damage has changed.
   */
  synchronized NumberMap<PlannerInput> of(LiveVersion tables) {
    NumberMap<Damage> damageNow = damage.all();
    NumberMap<LiveVersion.Member> members = tables.members();
    members.compareWith(seen, (id, _, member) -> refresh(tables, id, member, damageNow));
    seen = members;
    damageNow.compareWith(
        seenDamage,
        (file, _, _) ->
            tables
                .version()
                .ownerOf(file)
                .ifPresent(it -> refresh(tables, it.id(), members.get(it.id()), damageNow)));
    seenDamage = damageNow;
    return latest;
  }

  private synchronized void refresh(
      LiveVersion tables,
      long id,
      LiveVersion.@Nullable Member member,
      NumberMap<Damage> damageNow) {
    PlannerInput earlier = latest.get(id);
    BlobGarbageCollection blobGc = earlier == null ? BlobGarbageCollection.NONE : earlier.blobGc();
    NumberMap<PlannerInput> nextLatest =
        latest.with(
            id,
            member == null ? null : PlannerInput.of(tables, member.keyspace(), damageNow, blobGc));
    // No call comes between these two stores, so an Error cannot separate them.
    seen = seen.with(id, member);
    latest = nextLatest;
  }
}
