package dev.varve.internal.background;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.policy.BlobGarbageCollection;
import dev.varve.internal.policy.Debt;
import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.QuarantinePolicy;
import dev.varve.internal.policy.TreeShape;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.table.Damage;
import dev.varve.internal.version.BlobFiles;
import dev.varve.internal.version.Tree;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What planning and pacing know of one keyspace, at one version of its files.
 *
 * @param damage the damage of its tables, by their numbers
 * @param knownDamage the damage of all the store's files when this was made
 * @param nextExpiry when some table will have expired enough to be rewritten or dropped
 */
record PlannerInput(
    LiveKeyspace keyspace,
    TreeShape shape,
    LayoutPolicy layout,
    SortedMap<Long, Damage> damage,
    NumberMap<Damage> knownDamage,
    long nextExpiry,
    BlobGarbageCollection blobGc,
    Debt debt,
    boolean isDue,
    double blobDebtBytes,
    double blobAllowanceBytes) {
  static PlannerInput of(
      LiveVersion tables,
      LiveKeyspace keyspace,
      NumberMap<Damage> allDamage,
      BlobGarbageCollection earlier) {
    TreeShape shape = tables.shape(keyspace);
    Tree tree = shape.tree();
    SortedMap<Long, Damage> damage = new TreeMap<>();
    // A blob file cannot be emptied while it is damaged, or a table in quarantine refers to it.
    Map<Long, Long> pinned = new HashMap<>();
    for (long number : allDamage.numbers()) {
      pinned.put(number, 0L);
      if (tree.places().contains(number)) {
        damage.put(number, requireNonNull(allDamage.get(number)));
      }
    }
    BlobFiles allBlobs = tables.version().keyspace(keyspace.id()).blobs();
    if (allBlobs.fileBytes() > 0) {
      tree.level(Tree.QUARANTINE)
          .forEach(run -> run.tables().forEach(it -> it.properties().blobs().addTo(pinned, 1)));
    }
    BlobFiles blobs = allBlobs.without(pinned.keySet());
    BlobGarbageCollection blobGc = earlier.next(shape, blobs);
    LayoutPolicy layout = new LayoutPolicy(shape);
    boolean isAutomatic = shape.tuning().compactsAutomatically();
    return new PlannerInput(
        keyspace,
        shape,
        layout,
        damage,
        allDamage,
        isAutomatic
            ? Math.min(
                tree.totalsAboveQuarantine().quarterExpiry(),
                new QuarantinePolicy(tree, damage.keySet()).nextExpiry())
            : Expiry.NEVER,
        blobGc,
        new Debt(shape),
        isAutomatic && layout.isDue(),
        !isAutomatic || blobGc.files().isEmpty() ? 0 : blobGc.debtBytes(shape, blobs),
        BlobGarbageCollection.allowanceBytes(shape, blobs));
  }

  /**
   * Without automatic compaction, nothing is due and there is no debt. Only damage is still
   * handled.
   */
  boolean isAutomatic() {
    return shape.tuning().compactsAutomatically();
  }

  /**
   * Doubles while blob files are being emptied. Jobs that copy values take longer, and the levels
   * must be able to wait for them without slowing writers.
   */
  double levelAllowanceBytes() {
    return debt.allowanceBytes() * (blobGc.files().isEmpty() ? 1 : 2);
  }

  QuarantinePolicy quarantine() {
    return new QuarantinePolicy(shape.tree(), damage.keySet());
  }

  boolean hasQuarantine() {
    return !damage.isEmpty() || !shape.tree().level(Tree.QUARANTINE).isEmpty();
  }

  /** Whether a damaged table is still in compaction's way. */
  boolean hasTableToIsolate() {
    return !damage.isEmpty() && !damage.keySet().stream().allMatch(quarantine()::isInQuarantine);
  }

  /**
   * The next step for a damaged table: first a repair, then a move into quarantine, and then
   * another repair whenever newer writes may hide its lost rows.
   */
  Optional<Plan> planForDamage(long seenByAll) {
    QuarantinePolicy policy = quarantine();
    Optional<Plan> check = Optional.empty();
    for (Map.Entry<Long, Damage> table : damage.entrySet()) {
      long number = table.getKey();
      if (!policy.isInQuarantine(number)) {
        return Optional.of(
            table.getValue().lost() == null ? policy.repair(number) : policy.isolate(number));
      }
      if (check.isEmpty() && table.getValue().needsCheck(shape.tree(), seenByAll)) {
        check = Optional.of(policy.repair(number));
      }
    }
    return check;
  }

  /** The first write that readers must pass before a damaged table is worth another check. */
  long damageUntilSequence() {
    return damage.values().stream().mapToLong(Damage::untilSequence).min().orElse(Long.MAX_VALUE);
  }
}
