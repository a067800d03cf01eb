package dev.varve.internal.state;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.policy.GarbagePolicy;
import dev.varve.internal.version.TableInfo;
import java.util.Map;

/**
 * Reads a keyspace's tables for the policy of its garbage. What is damaged counts as hiding
 * nothing, and is left to the quarantine.
 */
record GarbageReader(LiveVersion tables, LiveKeyspace keyspace) implements GarbagePolicy.Tables {
  @Override
  public Fragments rangeDeletes(TableInfo info) {
    try {
      return tables.table(info).rangeDeletes();
    } catch (CorruptionException e) {
      return Fragments.NONE;
    }
  }

  @Override
  public long estimateBytes(TableInfo info, KeyRange range) {
    try {
      return tables.table(info).estimateBytes(range);
    } catch (CorruptionException e) {
      return 0;
    }
  }

  @Override
  public Map<Long, Double> hiddenBytes() {
    return tables.hiddenBytes(keyspace).byTable();
  }
}
