package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Streams the rows of delimited text as keys and values in UTF-8. The caller closes the input. */
public final class RowReader implements RowSource {
  /** Titles and export details take a few lines, so the real header is among this many. */
  private static final int ROWS_THAT_MAY_BE_THE_HEADER = 10;

  private static final Pattern SUM = Pattern.compile("(?i)(grand )?(totals?|sum):?");

  private final String source;
  private final Records records;
  private final KeyColumns wantedKey;
  private final boolean hasHeader;
  private final boolean skipsTitles;
  private @Nullable Header header;
  private List<Integer> keyColumns = List.of();
  private int columns;
  private long rows;
  private String lastLabel = "";
  private long lastLine;
  private boolean watchesForSpaces;
  private boolean hasRepeatedHeader;
  private boolean hasDoubtedARow;

  /** Starts to read. {@code source} is the input's name in messages. */
  public RowReader(
      InputStream input,
      String source,
      Dialect dialect,
      KeyColumns wantedKey,
      Consumer<String> warnings)
      throws IOException {
    this.source = source;
    this.records = new Records(input, source, dialect, warnings);
    this.wantedKey = wantedKey;
    this.hasHeader = dialect.header();
    this.skipsTitles = dialect.skippedLines() > 0;
    this.watchesForSpaces = dialect.spaces() == null;
  }

  @Override
  public @Nullable Row next() {
    for (String[] fields = records.next(); fields != null; fields = records.next()) {
      if (columns == 0) {
        begin(fields);
        if (hasHeader) {
          continue;
        }
      }
      if (header == null || isData(fields, header)) {
        checkColumns(fields);
        rows++;
        lastLabel = fields[0];
        lastLine = records.line();
        return Row.checked(keyOf(fields), valueOf(fields), source, records.line());
      }
    }
    if (SUM.matcher(lastLabel).matches()) {
      records.warn(lastLine, "looks like a sum below the table, but is loaded as a row");
    }
    return null;
  }

  /** The header's names in lower case, once it has been read. */
  public List<String> names() {
    return header == null ? List.of() : header.names();
  }

  /** Whether neither a header nor a row has been found. */
  public boolean hasFoundNothing() {
    return columns == 0;
  }

  private void begin(String[] firstRow) {
    // In a later row, the count of columns gives such a join away.
    refuseMarkIn(Arrays.copyOf(firstRow, firstRow.length - 1));
    try {
      keyColumns = wantedKey.resolve(List.of(firstRow), hasHeader);
    } catch (IllegalArgumentException e) {
      throw records.bad(String.valueOf(e.getMessage()));
    }
    columns = firstRow.length;
    if (hasHeader) {
      header = new Header(firstRow, records.line());
    } else if (columns > 1 && Cells.width(firstRow) == 1) {
      warn("looks like a title, not a row; --skip passes over such lines");
    }
  }

  /** False for the header of a joined file. Refuses a row that shows the header to be wrong. */
  private boolean isData(String[] fields, Header names) {
    boolean startsFile = records.followsMark();
    // In a list of words, the column's name may well be one of them.
    if (startsFile || (names.names().size() > 1 && startsWithAName(fields, names))) {
      if (names.isRepeatedBy(fields)) {
        if (skipsTitles) {
          throw records.bad(
              "starts a joined file, whose titles --skip does not reach; give the files apart");
        }
        columns =
            Math.max(fields.length, Collections.max(keyColumns)); // It may be padded otherwise.
        if (!hasRepeatedHeader) {
          warn("repeats the header, and is not loaded");
        }
        hasRepeatedHeader = true;
        return false;
      } else if (names.namesSharedWith(fields) > (startsFile ? 0 : names.names().size() / 2)) {
        throw records.bad(
            "starts a joined file with other columns; load the files apart, or if it is a row, give --skip %d in place of the header"
                .formatted(names.line()));
      }
    }
    if (!hasDoubtedARow && (startsFile || (names.names().size() > 1 && names.isEchoedBy(fields)))) {
      hasDoubtedARow = true;
      warn("may be the header of a joined file with other columns, but is loaded as a row");
    }
    if (rows < ROWS_THAT_MAY_BE_THE_HEADER && !wantedKey.hasNames() && fields.length == columns) {
      int column = names.columnNamedOnlyBy(fields);
      if (column > 0) {
        throw new BadTextException(
            source,
            names.line(),
            ("has no name for column %d, so it may be a title, which --skip passes over;"
                    + " if it is the header, give --skip %d in place of --header")
                .formatted(column, names.line()));
      }
    }
    return true;
  }

  /** Looks at one cell only, since it runs for every row. */
  private static boolean startsWithAName(String[] fields, Header names) {
    return names.hasName(fields[fields[0].isEmpty() ? 1 : 0]);
  }

  private void checkColumns(String[] fields) {
    if (fields[0].startsWith(Decoding.MARK_AS_LATIN_1)) {
      throw records.bad("starts with the byte-order mark of a joined file in UTF-8");
    } else if (fields.length == columns) {
      return;
    } else if (fields[0].startsWith(LdbText.TRAILER)) {
      throw records.bad("ends a dump; give --format ldb");
    }
    refuseMarkIn(fields);
    throw records.bad("has " + fields.length + " column(s), but the first row has " + columns);
  }

  private void refuseMarkIn(String[] fields) {
    if (Arrays.stream(fields).anyMatch(it -> it.indexOf(JoinMarks.MARK) >= 0)) {
      throw records.bad("holds a byte-order mark; a file was joined to one with no last line end");
    }
  }

  private byte[] keyOf(String[] fields) {
    StringJoiner joined = new StringJoiner("\t");
    for (int column : keyColumns) {
      String field = fields[column - 1];
      if (keyColumns.size() > 1 && field.contains("\t")) {
        throw records.bad("key column " + column + " holds a tab, so two keys could become one");
      } else if (field.indexOf(JoinMarks.MARK) >= 0 || field.startsWith(Decoding.MARK_AS_LATIN_1)) {
        throw records.bad("key column " + column + " holds a byte-order mark");
      }
      if (watchesForSpaces && isPadded(field)) {
        warnOfSpaces(field);
      }
      joined.add(field);
    }
    String key = joined.toString();
    if (Cells.isBlank(key)) {
      throw records.bad("the key is blank");
    }
    return key.getBytes(UTF_8);
  }

  private byte[] valueOf(String[] fields) {
    // Spreadsheets also save the empty columns that were once formatted or used.
    int last = header == null ? columns : Math.max(header.names().size(), Cells.width(fields));
    StringJoiner value = new StringJoiner("\t");
    for (int column = 1; column <= last; column++) {
      if (keyColumns.contains(column)) {
        continue;
      }
      String field = fields[column - 1];
      if (columns - keyColumns.size() > 1 && field.contains("\t")) {
        throw records.bad("column " + column + " holds a tab, so two values could become one");
      }
      if (watchesForSpaces && field.startsWith(" \"") && field.endsWith("\"")) {
        warnOfSpaces(field);
      }
      value.add(field);
    }
    return value.toString().getBytes(UTF_8);
  }

  private static boolean isPadded(String field) {
    return !Cells.isBlank(field) && field.strip().length() < field.length();
  }

  private void warnOfSpaces(String field) {
    watchesForSpaces = false;
    warn("the spaces around '%.40s' are kept; --spaces trim removes them".formatted(field));
  }

  private void warn(String doubt) {
    records.warn(records.line(), doubt);
  }
}
