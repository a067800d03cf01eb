package dev.varve.cli.text;

import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about the text.
 *
 * @param delimiter null to take it from the text
 * @param quotes null for what is usual with the delimiter
 * @param spaces null to keep them, unless they look like layout
 * @param comment the character that starts a comment line, or null when there are none
 * @param skippedLines how many lines at the start are not part of the table
 */
public record Dialect(
    Charset encoding,
    @Nullable Character delimiter,
    @Nullable Quotes quotes,
    @Nullable Spaces spaces,
    @Nullable Character comment,
    int skippedLines,
    boolean header) {

  private static final int SAMPLE_ROWS = 100;

  /** Excel's line. A spreadsheet that saves it as a cell may quote it, or pad it to a row. */
  private static final Pattern HINT =
      Pattern.compile("(?i)(\"?)sep=([\\p{Punct}\t&&[^\"]])\\1\\2* *");

  /** Quotes at the start of a field, which may span lines, and others within a line. */
  private static final Pattern QUOTED =
      Pattern.compile("(?<![^,;\\s])\"(?:[^\"]++|\"\")*+\"|\"[^\"\r\n]*+\"");

  /** What a double quote means. */
  public enum Quotes {
    /** It encloses a field, as in RFC 4180. */
    CSV,
    /** It is data, as in tab-separated values. */
    LITERAL
  }

  /** What becomes of the spaces around a field. */
  public enum Spaces {
    KEEP,
    TRIM
  }

  /** A quick test of a row's first field, for {@link #hintIn}. */
  static boolean mayStartHint(String field) {
    return field.regionMatches(
        /* ignoreCase= */ true, field.startsWith("\"") ? 1 : 0, "sep=", 0, 4);
  }

  /** The delimiter that a line such as {@code sep=;} names, or null for any other line. */
  static @Nullable String hintIn(String line) {
    Matcher hint = HINT.matcher(line);
    return hint.matches() ? hint.group(2) : null;
  }

  /** Settles what the user left open, given the start of the text. */
  CSVFormat format(String source, String start) {
    List<String> lines = start.lines().toList();
    Character said = delimiter;
    int first = 0;
    for (; first < lines.size(); first++) {
      String hinted = hintIn(lines.get(first));
      if (hinted != null && said == null) {
        said = hinted.charAt(0);
      } else if (hinted == null && !holdsNoData(lines.get(first))) {
        break;
      }
    }
    // What quotes enclose says nothing about the dialect, so it is emptied.
    List<String> rows =
        QUOTED
            .matcher(String.join("\n", lines.subList(first, lines.size())))
            .replaceAll("\"\"")
            .lines()
            .filter(line -> !holdsNoData(line))
            .limit(SAMPLE_ROWS)
            .toList();
    char separator =
        said != null
            ? said
            : rows.isEmpty() ? '\t' : delimiterOf(rows.getFirst(), source, first + 1L);
    if (spaces == null && isSpacedOut(rows, separator)) {
      throw new BadTextException(
          source,
          first + 1L,
          "spaces follow the '%s'; give --spaces trim, or --spaces keep if they are data"
              .formatted(separator));
    }
    boolean quotesAll = !rows.isEmpty() && rows.getFirst().matches("\"\"(?:\t\"\")++");
    boolean quoted = quotes != null ? quotes == Quotes.CSV : separator != '\t' || quotesAll;
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(separator)
        .setQuote(quoted ? Character.valueOf('"') : null)
        .setIgnoreSurroundingSpaces(spaces == Spaces.TRIM)
        .setTrim(spaces == Spaces.TRIM)
        .setCommentMarker(comment)
        .get();
  }

  private static char delimiterOf(String row, String source, long line) {
    boolean comma = row.contains(",");
    boolean semicolon = row.contains(";");
    if (row.contains("\t")) {
      return '\t';
    } else if (comma != semicolon) {
      return comma ? ',' : ';';
    }
    Decoding.check(row, source, line);
    String cause;
    if (row.contains(LdbText.ARROW) || row.startsWith(LdbText.TRAILER)) {
      cause = "looks like a dump; give --format ldb, or else --delimiter";
    } else if (comma) {
      cause = "the first row has both commas and semicolons; choose with --delimiter";
    } else {
      cause =
          "the first row has no tab, comma or semicolon;"
              + " give --delimiter, or pass over it with --skip or --comment";
    }
    throw new BadTextException(source, line, cause);
  }

  /**
   * Whether most fields were typed as {@code a, b, c}. Nobody types a space after a tab for looks.
   */
  private boolean isSpacedOut(List<String> rows, char separator) {
    if (Character.isWhitespace(separator) || rows.isEmpty()) {
      return false;
    }
    int lead = 0;
    for (String row : rows.subList(header ? 1 : 0, rows.size())) {
      String text = row.stripTrailing();
      for (int i = 1; i < text.length(); i++) {
        // An empty or quoted field says nothing either way.
        char next = text.charAt(i);
        if (text.charAt(i - 1) == separator && next != separator && next != '"') {
          lead += next == ' ' ? 1 : -1;
        }
      }
    }
    return lead > 0;
  }

  private boolean holdsNoData(String line) {
    return Cells.isBlank(line) || (comment != null && line.charAt(0) == comment);
  }
}
