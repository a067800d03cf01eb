package dev.varve.internal.schedule;

import dev.varve.internal.policy.Debt;
import dev.varve.internal.policy.Evacuation;
import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.policy.Terrain;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.BlobFiles;
import dev.varve.internal.tree.Totals;

/** What planning and pacing know of one keyspace, at one version of its files. */
record Survey(
    LiveKeyspace keyspace,
    Terrain terrain,
    Totals totals,
    Evacuation evacuation,
    Debt debt,
    boolean isDue,
    double blobDebtBytes,
    double blobAllowanceBytes) {
  static Survey of(StoreState state, LiveTables tables, LiveKeyspace keyspace, Evacuation earlier) {
    Terrain terrain = state.terrain(tables, keyspace);
    BlobFiles blobs = tables.catalog().keyspace(keyspace.id()).blobs();
    Evacuation evacuation = earlier.next(terrain, blobs);
    return new Survey(
        keyspace,
        terrain,
        terrain.tree().totals(),
        evacuation,
        new Debt(terrain),
        new LayoutPolicy(terrain).isDue(),
        evacuation.files().isEmpty() ? 0 : evacuation.debtBytes(terrain, blobs),
        Evacuation.allowanceBytes(terrain, blobs));
  }

  /** Jobs that copy values take longer, and the levels must be able to wait for one. */
  double levelAllowanceBytes() {
    return debt.allowanceBytes() * (evacuation.files().isEmpty() ? 1 : 2);
  }
}
