package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyReader;
import org.apache.commons.io.input.SequenceReader;
import org.jspecify.annotations.Nullable;

/** Streams the rows of delimited text as keys and values in UTF-8. The caller closes the input. */
public final class RowReader implements RowSource {
  private static final int PEEK_CHARS = 1 << 20;

  /** Keeps a quote that never closes from filling the heap. */
  private static final int MAX_ROW_CHARS = 8_000_000;

  /** Only the parser's message says where such a quote opened. */
  private static final Pattern OPEN_QUOTE = Pattern.compile("\\(startline ([^)]+)\\)");

  private final String source;
  private final KeyColumns wantedKey;
  private final boolean header;
  private final Consumer<String> warnings;
  private final CSVParser parser;
  private final Iterator<CSVRecord> records;
  private List<Integer> keyColumns = List.of();
  private List<String> names = List.of();
  private boolean watchesForQuotes;
  private int columns;
  private long line;
  private long charsInRow;

  /** Starts to read. {@code source} is the input's name in messages. */
  public RowReader(
      InputStream input,
      String source,
      Dialect dialect,
      KeyColumns wantedKey,
      Consumer<String> warnings)
      throws IOException {
    this.source = source;
    this.wantedKey = wantedKey;
    this.header = dialect.header();
    this.warnings = warnings;
    BufferedReader text =
        blankOut(Decoding.open(input, dialect.encoding()), dialect.skippedLines());
    CSVFormat format = dialect.format(source, peek(text));
    this.watchesForQuotes = dialect.quotes() == null && !format.isQuoteCharacterSet();
    this.parser = format.parse(new RowLimit(text));
    this.records = parser.iterator();
  }

  @Override
  public @Nullable Row next() {
    for (String[] fields = nextFields(); fields != null; fields = nextFields()) {
      if (isBlank(fields)) {
        continue;
      }
      boolean isFirst = columns == 0;
      checkColumns(fields);
      if (isFirst && fields.length > 1 && isBlank(Arrays.copyOfRange(fields, 1, fields.length))) {
        warn("looks like a title, not a row; --skip passes over such lines");
      }
      if (!(isFirst && header)) {
        return toRow(fields);
      }
    }
    return null;
  }

  /** The header's names in lower case, once it has been read. */
  public List<String> names() {
    return names;
  }

  private String @Nullable [] nextFields() {
    try {
      if (!records.hasNext()) {
        return null;
      }
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof CSVException cause)) {
        throw e;
      }
      throw badQuoting(cause);
    }
    line = parser.getCurrentLineNumber();
    charsInRow = 0;
    String[] fields = records.next().values();
    for (String field : fields) {
      Decoding.check(field, source, line);
    }
    return fields;
  }

  private BadTextException badQuoting(CSVException cause) {
    String advice = "; if quotes are data, give --quotes literal";
    Matcher opening = OPEN_QUOTE.matcher(String.valueOf(cause.getMessage()));
    if (opening.find()) {
      line = Long.parseLong(opening.group(1).replaceAll("\\D", ""));
      return bad("a quote opens and never closes" + advice);
    }
    line = parser.getCurrentLineNumber();
    return bad("text follows a closing quote" + advice);
  }

  private void checkColumns(String[] fields) {
    int count = fields.length;
    if (columns == 0) {
      try {
        keyColumns = wantedKey.resolve(List.of(fields), header);
      } catch (IllegalArgumentException e) {
        throw bad(String.valueOf(e.getMessage()));
      }
      columns = count;
      names =
          header
              ? Stream.of(fields).map(name -> name.strip().toLowerCase(Locale.ROOT)).toList()
              : names;
    } else if (count != columns) {
      throw bad("has " + count + " column(s), but the first row has " + columns);
    }
  }

  private Row toRow(String[] fields) {
    StringJoiner key = new StringJoiner("\t");
    for (int column : keyColumns) {
      if (keyColumns.size() > 1 && fields[column - 1].contains("\t")) {
        throw bad("key column " + column + " holds a tab, so two keys could become one");
      }
      key.add(fields[column - 1]);
    }
    StringJoiner value = new StringJoiner("\t");
    for (int column = 1; column <= fields.length; column++) {
      warnIfQuoted(fields[column - 1]);
      if (!keyColumns.contains(column)) {
        value.add(fields[column - 1]);
      }
    }
    return Row.checked(
        key.toString().getBytes(UTF_8), value.toString().getBytes(UTF_8), source, line);
  }

  /** Spreadsheets quote fields between tabs too, and nothing in the text tells which is meant. */
  private void warnIfQuoted(String field) {
    if (watchesForQuotes && field.length() > 1 && field.startsWith("\"") && field.endsWith("\"")) {
      watchesForQuotes = false;
      warn("quotes are kept as data; --quotes csv removes them");
    }
  }

  private void warn(String doubt) {
    warnings.accept(source + ", line " + line + ": " + doubt);
  }

  private BadTextException bad(String cause) {
    return new BadTextException(source, line, cause);
  }

  private static boolean isBlank(String[] fields) {
    for (String field : fields) {
      if (!field.isBlank()) {
        return false;
      }
    }
    return true;
  }

  /** Skipped lines stay as empty ones, so that the others keep their numbers. */
  private static BufferedReader blankOut(Reader text, int lines) {
    BufferedReader rest = new BufferedReader(text);
    String blanks = rest.lines().limit(lines).map(_ -> "\n").collect(joining());
    return new BufferedReader(new SequenceReader(new StringReader(blanks), rest));
  }

  private static String peek(BufferedReader text) throws IOException {
    char[] start = new char[PEEK_CHARS];
    text.mark(PEEK_CHARS + 1);
    int length = IOUtils.read(text, start);
    text.reset();
    return new String(start, 0, length);
  }

  private final class RowLimit extends ProxyReader {
    RowLimit(Reader text) {
      super(text);
    }

    @Override
    protected void afterRead(int chars) {
      charsInRow += chars;
      if (charsInRow > MAX_ROW_CHARS) {
        throw new BadTextException(
            source, line + 1, "the row exceeds " + MAX_ROW_CHARS + " characters; is a quote open?");
      }
    }
  }
}
