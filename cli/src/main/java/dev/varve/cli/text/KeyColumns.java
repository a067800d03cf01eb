package dev.varve.cli.text;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The columns that make the key, each by its number or by its name in the header. */
public final class KeyColumns {
  /** A number counts from 1, and is 0 for a column that goes by its name. */
  private record Column(String text, int number) {}

  private final List<Column> columns;

  private KeyColumns(List<Column> columns) {
    if (columns.isEmpty()) {
      throw new IllegalArgumentException("--key-columns names no column");
    }
    this.columns = columns;
  }

  /** Takes what looks like a number as one. */
  public static KeyColumns parse(List<String> arguments) {
    return new KeyColumns(arguments.stream().map(String::strip).map(KeyColumns::parse).toList());
  }

  public static KeyColumns named(List<String> names) {
    return new KeyColumns(names.stream().map(name -> new Column(name.strip(), 0)).toList());
  }

  public boolean hasNames() {
    return columns.stream().anyMatch(column -> column.number() == 0);
  }

  /**
   * The columns' numbers, given the first row.
   *
   * @throws IllegalArgumentException with a cause that is said of that row
   */
  List<Integer> resolve(List<String> firstRow, boolean isHeader) {
    List<String> names = isHeader ? firstRow.stream().map(String::strip).toList() : List.of();
    List<Integer> numbers = new ArrayList<>();
    for (Column column : columns) {
      int number = column.number() == 0 ? find(column.text(), names) : column.number();
      if (number > firstRow.size()) {
        throw new IllegalArgumentException(
            "has "
                + firstRow.size()
                + " column(s), but --key-columns names column "
                + number
                + (names.contains(column.text()) ? "; --key-names takes it as a name" : ""));
      } else if (numbers.contains(number)) {
        throw new IllegalArgumentException("has column " + number + " named twice for the key");
      }
      numbers.add(number);
    }
    return numbers;
  }

  private static Column parse(String argument) {
    if (!argument.matches("-?\\d{1,9}")) {
      return new Column(argument, 0);
    } else if (Integer.parseInt(argument) < 1) {
      throw new IllegalArgumentException("--key-columns count from 1");
    }
    return new Column(argument, Integer.parseInt(argument));
  }

  /** Letter case counts only between names that differ in nothing else. */
  private static int find(String name, List<String> header) {
    List<Integer> exact = numbersOf(header, name::equals);
    List<Integer> found = exact.isEmpty() ? numbersOf(header, name::equalsIgnoreCase) : exact;
    if (found.size() == 1) {
      return found.getFirst();
    }
    throw new IllegalArgumentException(
        found.isEmpty()
            ? "has no column '%s' among %s; if it is not the header, give --skip"
                .formatted(name, header)
            : "has '%s' as columns %s; give one of those numbers to --key-columns, with --header"
                .formatted(name, found));
  }

  private static List<Integer> numbersOf(List<String> header, Predicate<String> matches) {
    return IntStream.rangeClosed(1, header.size())
        .filter(number -> matches.test(header.get(number - 1)))
        .boxed()
        .toList();
  }
}
