package dev.varve.internal.table;

import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.entry.RangeDeleteWindow;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.TableList;
import dev.varve.internal.version.Totals;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The live tables of a sorted run, or of a part of one. Immutable. */
public final class TableRun implements Coverage {
  public static final TableRun EMPTY = new TableRun(List.of());

  private final TableList<Table> tables;

  /** Each get asks every run, and the totals are three loads away. */
  private final boolean hasRangeDeletes;

  public TableRun(List<Table> inOrder) {
    tables = TableList.of(inOrder);
    hasRangeDeletes = tables.totals().rangeDeletes() > 0;
  }

  /** See {@link TableList#with}. */
  public TableRun with(List<TableInfo> removed, List<Table> added) {
    return new TableRun(tables.with(removed, added));
  }

  public Totals totals() {
    return tables.totals();
  }

  public int size() {
    return tables.size();
  }

  public Table table(int index) {
    return tables.get(index);
  }

  public boolean contains(Table table) {
    int index = tableOf(table.info().range().start());
    return index < size() && table(index).equals(table);
  }

  TableList.Position positionOf(long totalBytesBefore) {
    return tables.positionOf(totalBytesBefore);
  }

  /** The first table that may hold the key or a later one; past the last if none does. */
  public int tableOf(Key key) {
    return tables.firstEndingAfter(key);
  }

  /** The table whose range has the key; negative if there is none. */
  int find(Key key) {
    return tables.find(key);
  }

  /** The tables that overlap a range. */
  public List<Table> overlapping(KeyRange range) {
    return tables.overlapping(range);
  }

  /** About how many bytes of its files hold a range. */
  public long estimateBytes(KeyRange range) {
    return overlapping(range).stream().mapToLong(table -> table.estimateBytes(range)).sum();
  }

  /** Whether the run may have rows in a range. This says nothing of its range deletes. */
  public boolean mayHoldRows(KeyRange range) {
    for (int i = tableOf(range.start());
        i < tables.size() && tables.get(i).info().range().start().isBefore(range.limit());
        i++) {
      if (tables.get(i).mayHoldRows(range)) {
        return true;
      }
    }
    return false;
  }

  public void offerRangeDeletesTo(RangeDeleteWindow window) {
    for (int i = coverage() == null ? size() : tableOf(window.range().start());
        i < size() && table(i).info().range().start().isBefore(window.range().limit());
        i++) {
      table(i).rangeDeletes().offerTo(window);
    }
  }

  /** The run's range deletes, or null if it has none. */
  public @Nullable Coverage coverage() {
    return hasRangeDeletes ? this : null;
  }

  @Override
  public @Nullable RangeDelete covering(Key key, long sequence) {
    int index = find(key);
    return index < 0 ? null : table(index).rangeDeletes().covering(key, sequence);
  }

  @Override
  public boolean hasNewer(KeyRange range, long sequence) {
    return overlapping(range).stream()
        .anyMatch(table ->
            table.info().maxSequence() > sequence
                && table.rangeDeletes().hasNewer(range, sequence));
  }
}
