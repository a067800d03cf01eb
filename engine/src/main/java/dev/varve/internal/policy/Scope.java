package dev.varve.internal.policy;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.RunChange;

/**
 * The tables that may have become worth rewriting or dropping since a search last found none. That
 * depends only on a table, on what lies beneath it, on the readers and on the time. So after a
 * flush, nothing but the new tables needs a look.
 *
 * @param deepestLevel tables down to this level are in it if they overlap {@code range}; -1 for
 *     none
 * @param fromSequence so is any table with a write from this one on, which readers have now passed
 */
public record Scope(int deepestLevel, KeyRange range, long fromSequence) {
  public static final Scope ALL = new Scope(Ladder.LAST_LEVEL, KeyRange.ALL, Long.MAX_VALUE);

  /** Any scope has the tables of which a quarter has expired. This has no others. */
  public static final Scope EXPIRED = new Scope(-1, KeyRange.ALL, Long.MAX_VALUE);

  /** Adds the tables of a change, and those above them. */
  public Scope with(RunChange change) {
    KeyRange changed = change.range();
    return new Scope(
        Math.max(deepestLevel, change.level()),
        deepestLevel < 0 ? changed : range.span(changed),
        fromSequence);
  }

  public Scope withWritesFrom(long sequence) {
    return new Scope(deepestLevel, range, Math.min(fromSequence, sequence));
  }
}
