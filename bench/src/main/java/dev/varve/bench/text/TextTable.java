package dev.varve.bench.text;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Rows of cells, in columns as wide as their widest cell. */
public final class TextTable {
  /** The side of its column that a cell keeps to. */
  public enum Align {
    LEFT,
    RIGHT
  }

  private final List<Align> columns;
  private final List<List<String>> rows = new ArrayList<>();

  /** The last alignment holds for all further columns. */
  public TextTable(Align... columns) {
    this.columns = List.of(columns);
  }

  /** Every row must have the same number of cells. */
  public TextTable row(String... cells) {
    rows.add(List.of(cells));
    return this;
  }

  /** Each line ends with a newline. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringJoiner line = new StringJoiner("  ");
      for (int column = 0; column < row.size(); column++) {
        line.add(pad(row.get(column), column));
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }

  private String pad(String cell, int column) {
    int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
    String padding = " ".repeat(width - cell.length());
    Align align = columns.get(Math.min(column, columns.size() - 1));
    return align == Align.LEFT ? cell + padding : padding + cell;
  }
}
