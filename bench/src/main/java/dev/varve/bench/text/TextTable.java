package dev.varve.bench.text;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Rows of text in aligned columns. */
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();
  private final IntPredicate isText;

  /** Columns of text are aligned to the left, and the others to the right. */
  public TextTable(IntPredicate isText) {
    this.isText = isText;
  }

  /** Keeps a user's text from breaking a line or steering the terminal. */
  public static String plain(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }

  public void add(List<String> cells) {
    rows.add(cells);
  }

  public void add(String... cells) {
    add(List.of(cells));
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.getFirst().size()];
    Arrays.setAll(
        widths,
        column -> rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow());
    return rows.stream().map(row -> line(row, widths) + "\n").collect(joining());
  }

  private String line(List<String> row, int[] widths) {
    return IntStream.range(0, widths.length)
        .mapToObj(column -> {
          String padding = " ".repeat(widths[column] - row.get(column).length());
          return isText.test(column) ? row.get(column) + padding : padding + row.get(column);
        })
        .collect(joining("  "))
        .stripTrailing();
  }
}
