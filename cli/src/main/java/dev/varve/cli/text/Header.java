package dev.varve.cli.text;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The row that names the columns, and how later rows resemble it. */
final class Header {
  private final List<String> names;
  private final Set<String> known;
  private final long line;

  Header(String[] row, long line) {
    this.names = namesIn(row);
    this.known = new HashSet<>(names);
    this.line = line;
    known.remove("");
  }

  /** In lower case, and without the unnamed columns at the end. */
  List<String> names() {
    return names;
  }

  long line() {
    return line;
  }

  boolean hasName(String cell) {
    return known.contains(normalize(cell));
  }

  /** Whether some cell is the name of its own column. */
  boolean isEchoedBy(String[] row) {
    for (int i = 0; i < Math.min(row.length, names.size()); i++) {
      if (!row[i].isEmpty() && row[i].equalsIgnoreCase(names.get(i))) {
        return true;
      }
    }
    return false;
  }

  boolean isRepeatedBy(String[] row) {
    return names.equals(namesIn(row));
  }

  /** How many of the names a row holds, in any of its columns. */
  long namesSharedWith(String[] row) {
    return namesIn(row).stream().distinct().filter(known::contains).count();
  }

  /**
   * The last column that has no name although this row, which has no gaps, could give it one; or 0.
   * The first column does not count, since tools that export a row number leave it unnamed.
   */
  int columnNamedOnlyBy(String[] row) {
    List<String> others = namesIn(row);
    int column = others.contains("") ? 0 : others.size();
    while (column > 1 && column <= names.size() && !names.get(column - 1).isEmpty()) {
      column--;
    }
    return column > 1 ? column : 0;
  }

  private static List<String> namesIn(String[] row) {
    return Arrays.stream(row, 0, Cells.width(row)).map(Header::normalize).toList();
  }

  private static String normalize(String cell) {
    return cell.strip().toLowerCase(Locale.ROOT);
  }
}
