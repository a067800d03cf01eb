package dev.varve.cli.text;

import java.nio.charset.Charset;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about the text.
 *
 * @param delimiter null to take it from the first row
 * @param quotes null for what is usual with the delimiter
 * @param comment the character that starts a comment line, or null when there are none
 * @param skippedLines how many lines at the start are not part of the table
 */
public record Dialect(
    Charset encoding,
    @Nullable Character delimiter,
    @Nullable Quotes quotes,
    @Nullable Character comment,
    int skippedLines,
    boolean header) {

  /** What a double quote means. */
  public enum Quotes {
    /** It encloses a field, as in RFC 4180. */
    CSV,
    /** It is data, as in tab-separated values. */
    LITERAL
  }

  /** Settles what the user left open, given the start of the text. */
  CSVFormat format(String source, String start) {
    char separator = delimiter != null ? delimiter : delimiterOfFirstRow(source, start);
    boolean quoted = quotes != null ? quotes == Quotes.CSV : separator != '\t';
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(separator)
        .setQuote(quoted ? Character.valueOf('"') : null)
        .setCommentMarker(comment)
        .get();
  }

  private char delimiterOfFirstRow(String source, String start) {
    List<String> lines = start.lines().toList();
    int first = 0;
    while (first < lines.size() && holdsNoData(lines.get(first))) {
      first++;
    }
    if (first == lines.size()) {
      return '\t';
    }
    String row = lines.get(first);
    if (row.matches("sep=.")) {
      throw new BadTextException(source, first + 1L, "is a hint for Excel; give --skip 1");
    }
    String outsideQuotes = row.replaceAll("\"[^\"]*\"", "");
    boolean comma = outsideQuotes.contains(",");
    boolean semicolon = outsideQuotes.contains(";");
    if (outsideQuotes.contains("\t")) {
      return '\t';
    } else if (comma != semicolon) {
      return comma ? ',' : ';';
    }
    Decoding.check(row, source, first + 1L);
    throw new BadTextException(
        source,
        first + 1L,
        comma
            ? "the first row has both commas and semicolons; choose with --delimiter"
            : "the first row has no tab, comma or semicolon;"
                + " give --delimiter, or pass over it with --skip or --comment");
  }

  private boolean holdsNoData(String line) {
    return line.isBlank() || (comment != null && line.charAt(0) == comment);
  }
}
