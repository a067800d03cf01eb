package dev.varve.internal.table;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyIndex;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.rangedel.Coverage;
import dev.varve.internal.rangedel.RangeDelete;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The live tables of a sorted run, or of a part of one. Immutable. */
public final class TableRun implements Coverage {
  private final Table[] tables;
  private final KeyIndex limits;
  private final boolean hasRangeDeletes;

  public TableRun(List<Table> inOrder) {
    tables = inOrder.toArray(new Table[0]);
    limits = new KeyIndex(inOrder.stream().map(table -> table.info().range().limit()).toList());
    hasRangeDeletes =
        inOrder.stream().anyMatch(table -> table.info().contents().rangeDeletes() > 0);
  }

  public int size() {
    return tables.length;
  }

  public Table table(int index) {
    return tables[index];
  }

  /** The first table that may hold the key or a later one; past the last if none does. */
  public int tableOf(Key key) {
    return limits.firstAbove(key);
  }

  /** The tables that overlap a range. */
  public List<Table> overlapping(KeyRange range) {
    int from = tableOf(range.start());
    int to = Math.min(tableOf(range.limit()) + 1, tables.length);
    while (to > from && !tables[to - 1].info().range().overlaps(range)) {
      to--;
    }
    return Arrays.asList(tables).subList(from, Math.max(from, to));
  }

  /** About how many bytes of its files hold a range. */
  public long estimateBytes(KeyRange range) {
    return overlapping(range).stream().mapToLong(table -> table.estimateBytes(range)).sum();
  }

  /** Whether the run may have rows in a range. This says nothing of its range deletes. */
  public boolean mayHoldRows(KeyRange range) {
    for (int i = tableOf(range.start());
        i < tables.length && tables[i].info().range().start().isBefore(range.limit());
        i++) {
      if (tables[i].mayHoldRows(range)) {
        return true;
      }
    }
    return false;
  }

  /** The run's range deletes, or null if it has none. */
  public @Nullable Coverage coverage() {
    return hasRangeDeletes ? this : null;
  }

  @Override
  public @Nullable RangeDelete covering(Key key, long sequence) {
    int index = tableOf(key);
    return index == tables.length ? null : tables[index].rangeDeletes().covering(key, sequence);
  }

  @Override
  public boolean hasNewer(KeyRange range, long sequence) {
    return overlapping(range).stream()
        .anyMatch(table ->
            table.info().maxSequence() > sequence
                && table.rangeDeletes().hasNewer(range, sequence));
  }
}
