package dev.varve.internal.table;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyIndex;
import dev.varve.internal.entry.KeyRange;
import java.util.List;

/** The live tables of a sorted run, or of a part of one. Immutable. */
public final class TableRun {
  private final Table[] tables;
  private final KeyIndex limits;

  public TableRun(List<Table> inOrder) {
    tables = inOrder.toArray(new Table[0]);
    limits = new KeyIndex(inOrder.stream().map(table -> table.info().range().limit()).toList());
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

  public boolean overlaps(KeyRange range) {
    int index = tableOf(range.start());
    return index < tables.length && tables[index].info().range().start().isBefore(range.limit());
  }
}
