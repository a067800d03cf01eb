package dev.varve.bench.jmh.merge;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import java.util.List;

/** Finds the least key anew for each row, with one comparison fewer than there are runs. */
final class LinearMerge implements Merge {
  private final EntryCursor[] runs;

  /** The first {@link #size} are the runs that are on a key. */
  private final EntryCursor[] live;

  private int size;
  private int least;

  LinearMerge(List<? extends EntryCursor> runs) {
    this.runs = runs.toArray(new EntryCursor[0]);
    live = new EntryCursor[runs.size()];
  }

  @Override
  public boolean seek(Key target) {
    size = 0;
    for (EntryCursor run : runs) {
      if (run.seek(target)) {
        live[size++] = run;
      }
    }
    return findLeast();
  }

  @Override
  public boolean next() {
    if (!live[least].next()) {
      live[least] = live[--size];
    }
    return findLeast();
  }

  @Override
  public Key key() {
    return live[least].key();
  }

  private boolean findLeast() {
    least = 0;
    for (int i = 1; i < size; i++) {
      if (live[i].key().isBefore(live[least].key())) {
        least = i;
      }
    }
    return size > 0;
  }
}
