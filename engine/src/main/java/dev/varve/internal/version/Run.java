package dev.varve.internal.version;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import java.util.List;

/**
 * Tables in key order that do not overlap. Within a level, a higher id means newer data.
 *
 * @param tables never empty
 */
public record Run(long id, TableList<TableInfo> tables) {
  public Run(long id, List<TableInfo> inOrder) {
    this(id, TableList.of(inOrder));
  }

  public KeyRange range() {
    return tables.getFirst().range().span(tables.getLast().range());
  }

  /** The least range that holds all of some runs. */
  public static KeyRange span(List<Run> runs) {
    return runs.stream().map(Run::range).reduce(KeyRange::span).orElseThrow();
  }

  public long bytes() {
    return tables.totals().bytes();
  }

  public long totalBytes() {
    return tables.totals().totalBytes();
  }

  public static long entriesOf(List<TableInfo> tables) {
    return tables.stream().mapToLong(table -> table.properties().entries()).sum();
  }

  public static long bytesOf(List<TableInfo> tables) {
    return tables.stream().mapToLong(TableInfo::fileBytes).sum();
  }

  /**
   * The id of the oldest run such that neither it nor any newer run overlaps a range. Returns
   * {@code none} if the newest run overlaps it.
   */
  public static long oldestClearOf(List<Run> newestFirst, KeyRange range, long none) {
    return newestFirst.stream()
        .takeWhile(run -> run.overlapping(range).isEmpty())
        .mapToLong(Run::id)
        .min()
        .orElse(none);
  }

  /** The tables that overlap a range. */
  public List<TableInfo> overlapping(KeyRange range) {
    return tables.overlapping(range);
  }

  /**
   * Whether two parts of runs share a table. It may wrongly say yes for interleaved parts of one
   * run.
   */
  public boolean sharesTableWith(Run other) {
    return id == other.id && !overlapping(other.range()).isEmpty();
  }

  /** Whether some table's range holds the key. */
  public boolean spans(Key key) {
    int index = firstEndingAfter(key);
    return index < tables.size() && tables.get(index).range().contains(key);
  }

  /** Whether one table's range holds both the key and earlier ones. */
  public boolean straddles(Key key) {
    int index = firstEndingAfter(key);
    return index < tables.size() && tables.get(index).range().start().isBefore(key);
  }

  /** The position of the first table whose limit is above the key. */
  public int firstEndingAfter(Key key) {
    return tables.firstEndingAfter(key);
  }
}
