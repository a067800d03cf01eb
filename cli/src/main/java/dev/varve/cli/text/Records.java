package dev.varve.cli.text;

import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyReader;
import org.apache.commons.io.input.SequenceReader;
import org.jspecify.annotations.Nullable;

/** Splits delimited text into the fields of its rows, and passes over lines that are no rows. */
final class Records {
  private static final int PEEK_CHARS = 1 << 20;

  /** Keeps a quote that never closes from filling the heap. */
  private static final int MAX_ROW_CHARS = 8_000_000;

  /** Only the parser's message says where such a quote opened. */
  private static final Pattern OPEN_QUOTE = Pattern.compile("\\(startline ([^)]+)\\)");

  private final String source;
  private final Consumer<String> warnings;
  private final JoinMarks marks;
  private final String delimiter;
  private final @Nullable TabQuotes quotes;
  private final CSVParser parser;
  private final Iterator<CSVRecord> records;
  private long line;
  private long charsInRow;
  private boolean followsMark;

  Records(InputStream input, String source, Dialect dialect, Consumer<String> warnings)
      throws IOException {
    this.source = source;
    this.warnings = warnings;
    marks = new JoinMarks(Decoding.open(input, dialect.encoding()));
    BufferedReader text = blankOut(marks, dialect.skippedLines());
    CSVFormat format = dialect.format(source, peek(text));
    delimiter = format.getDelimiterString();
    quotes = dialect.quotes() == null && !format.isQuoteCharacterSet() ? new TabQuotes() : null;
    parser = format.parse(new RowLimit(text));
    records = parser.iterator();
  }

  /** Returns the next row that is not blank, or null at the end. */
  String @Nullable [] next() {
    followsMark = false;
    while (hasNext()) {
      line = parser.getCurrentLineNumber();
      charsInRow = 0;
      String[] fields = records.next().values();
      noteMarks(fields);
      for (String field : fields) {
        Decoding.check(field, source, line);
      }
      if (Cells.width(fields) > 0 && !isHint(fields)) {
        for (int i = 0; quotes != null && i < fields.length; i++) {
          quotes.see(fields[i], line);
        }
        return fields;
      }
    }
    checkQuotes();
    return null;
  }

  /** The line on which the row ends. */
  long line() {
    return line;
  }

  /** Whether the row is the first after a byte-order mark, and so the first of a joined file. */
  boolean followsMark() {
    return followsMark;
  }

  void warn(long where, String doubt) {
    warnings.accept(source + ", line " + where + ": " + doubt);
  }

  BadTextException bad(String cause) {
    boolean mayBeQuotes = quotes != null && quotes.mayEnclose();
    return new BadTextException(
        source, line, cause + (mayBeQuotes ? "; if quotes enclose fields, give --quotes csv" : ""));
  }

  private boolean hasNext() {
    try {
      return records.hasNext();
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof CSVException cause)) {
        throw e;
      }
      throw badQuoting(cause);
    }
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

  private void noteMarks(String[] fields) {
    long marked = marks.takeThrough(line);
    if (marked > 0) {
      followsMark = true;
      long lineBreaks = (String.join(" ", fields) + " ").lines().count() - 1;
      if (marked > line - lineBreaks) {
        throw new BadTextException(
            source, marked, "a byte-order mark starts a file inside a quoted field");
      }
    }
    // A program that took the mark for text has saved it inside the quotes.
    if (fields[0].indexOf(JoinMarks.MARK) == 0) {
      followsMark = true;
      fields[0] = fields[0].substring(1);
    }
  }

  private boolean isHint(String[] fields) {
    String hinted =
        Dialect.mayStartHint(fields[0]) ? Dialect.hintIn(String.join(delimiter, fields)) : null;
    if (hinted != null && !hinted.equals(delimiter)) {
      throw bad("names '%s' as the delimiter, but it is '%s'".formatted(hinted, delimiter));
    }
    return hinted != null;
  }

  private void checkQuotes() {
    if (quotes != null && quotes.allEnclose()) {
      throw new BadTextException(
          source,
          quotes.firstEnclosedLine(),
          "a field is in quotes; give --quotes csv if a spreadsheet added them,"
              + " or --quotes literal if they are data");
    } else if (quotes != null && quotes.firstEnclosedLine() > 0) {
      warn(quotes.firstEnclosedLine(), "quotes are kept as data; --quotes csv removes them");
    }
  }

  /**
   * Skipped lines stay as empty ones, so that the others keep their numbers. Excel's hint still
   * counts.
   */
  private static BufferedReader blankOut(Reader text, int lines) {
    BufferedReader rest = new BufferedReader(text);
    String blanks =
        rest.lines()
            .limit(lines)
            .map(line -> Dialect.hintIn(line) != null ? line + "\n" : "\n")
            .collect(joining());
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
