package dev.varve.internal.table;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.rangedel.Fragments;
import dev.varve.internal.tree.TableInfo;
import java.util.List;

/** Reads every byte of a table from its file, and checks it against what the manifest says. */
public final class TableCheck {
  private final TableContext context;
  private final Table table;
  private final Runnable checkWanted;

  private TableCheck(TableContext context, Table table, Runnable checkWanted) {
    this.context = context;
    this.table = table;
    this.checkWanted = checkWanted;
  }

  /** Throws on damage. {@code checkWanted} runs now and then, and may throw to give up. */
  public static void verify(TableContext context, Table live, Runnable checkWanted) {
    Table table = live.reopen();
    try {
      TableCheck check = new TableCheck(context, table, checkWanted);
      table.frames().checkAll(checkWanted);
      check.checkEntries();
    } finally {
      table.release();
    }
  }

  private void checkEntries() {
    TableInfo info = table.info();
    Tally tally = new Tally();
    try (Readahead readahead = Readahead.followingIndex(context.pool())) {
      RunCursor rows = new RunCursor(context, readahead).open(new TableRun(List.of(table)));
      Key previous = null;
      for (boolean onKey = rows.seek(Key.START); onKey; onKey = rows.next()) {
        checkWanted.run();
        Key key = rows.key();
        if (!info.range().contains(key) || (previous != null && !previous.isBefore(key))) {
          throw rows.damaged("a key is out of order");
        }
        if (!table.mayContain(key, KeyHash.of(key))
            || (table.index().summary().filterPrefixBytes() > 0
                && !table.index().mayHoldRows(new KeyRange(key, key.successor())))) {
          throw rows.damaged("a key is missing from its filter");
        }
        previous = previous == null ? key.copy() : previous.set(key);
        checkVersions(rows, tally);
      }
    }
    Summary summary = table.index().summary();
    Fragments deletes = summary.rangeDeletes();
    if (!tally.total(deletes).matches(info.contents())
        || !summary.info().contents().equals(info.contents())
        || !deletes.clip(info.range()).all().equals(deletes.all())) {
      throw table.frames().damaged(0, "the entries are not those that the manifest records");
    }
  }

  private void checkVersions(RunCursor rows, Tally tally) {
    long newer = Long.MAX_VALUE;
    do {
      if (rows.sequence() >= newer) {
        throw rows.damaged("the versions of a key are out of order");
      }
      tally.add(
          rows.key(),
          rows,
          rows.sequence() - table.info().sequenceShift(),
          newer != Long.MAX_VALUE,
          rows.blobPointer());
      newer = rows.sequence();
      rows.checkValue();
    } while (rows.older());
  }
}
