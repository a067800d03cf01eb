package dev.varve.internal.policy;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.RunChange;

/**
 * The tables that may have become worth rewriting or dropping since the last search for garbage.
 * Whether a table is worth it depends only on the table, the data beneath it, the readers and the
 * time. So after a flush, only the new tables need to be searched.
 *
 * @param deepestLevel tables down to this level are in scope if they overlap {@code range}; -1 for
 *     none
 * @param fromSequence tables with a write from this number on are in scope too, since readers have
 *     now passed it
 */
public record Scope(int deepestLevel, KeyRange range, long fromSequence) {
  public static final Scope ALL = new Scope(Ladder.LAST_LEVEL, KeyRange.ALL, Long.MAX_VALUE);

  /**
   * The smallest scope: only the tables of which a quarter has expired. Every scope includes those.
   */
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
