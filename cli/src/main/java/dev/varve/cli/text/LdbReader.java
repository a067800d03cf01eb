package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Streams the rows of {@link LdbText}. Plain rows are bytes, in no encoding. The caller closes the
 * input.
 */
public final class LdbReader implements RowSource {
  private static final int MAX_LINE_BYTES = 2 * Row.MAX_VALUE_BYTES + (1 << 20);
  private static final Pattern HEX_ROW = Pattern.compile("0x\\p{XDigit}*+ ==> 0x\\p{XDigit}*+\r?");
  private static final Pattern TRAILER = Pattern.compile(LdbText.TRAILER + "(\\d{1,18})\\s*");
  private static final String ARROW_IN_UTF_16 = String.join("\0", LdbText.ARROW.split(""));

  /** How the user says that keys and values are written. */
  public enum Spelling {
    HEX,
    PLAIN,
    /** Plain, unless it looks hexadecimal, which is then refused. */
    UNSAID
  }

  private final InputStream input;
  private final String source;
  private final Spelling spelling;
  private final boolean hex;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private int position;
  private int limit;
  private long line;
  private long rowsSinceTrailer;
  private boolean isAfterTrailer;

  /** The last row, which waits until the next line shows whether it expires. */
  private @Nullable Row held;

  public LdbReader(InputStream input, String source, Spelling spelling) {
    this.input = input;
    this.source = source;
    this.spelling = spelling;
    this.hex = spelling == Spelling.HEX;
  }

  @Override
  public @Nullable Row next() throws IOException {
    for (String raw = nextLine(); raw != null; raw = nextLine()) {
      String text = tidy(raw);
      Row previous = held;
      held = null;
      int arrow = text.indexOf(LdbText.ARROW);
      if (arrow >= 0) {
        held = toRow(text, arrow);
      } else if (text.contains(LdbText.EXPIRES)) {
        return withExpiry(previous, text);
      } else if (text.isBlank() && (hex || isAfterTrailer)) {
        // Among plain rows even an empty line is the rest of a value that held a newline.
        held = previous;
        continue;
      } else {
        checkTrailer(text);
      }
      if (previous != null) {
        return previous;
      }
    }
    if (!isAfterTrailer) {
      throw new BadTextException(
          source,
          (line == 1 ? "is empty, with no '%sN'" : "does not end with '%sN'")
                  .formatted(LdbText.TRAILER)
              + ", so the dump failed or was cut short;"
              + " 'varve import' copies a RocksDB database without one");
    }
    return null;
  }

  /** Takes off what an editor adds. Among plain rows that could all be data. */
  private String tidy(String text) {
    boolean hasMark = (hex || rowsSinceTrailer == 0) && text.startsWith(Decoding.MARK_AS_LATIN_1);
    String rest = hasMark ? text.substring(Decoding.MARK_AS_LATIN_1.length()) : text;
    return hex ? rest.strip() : rest;
  }

  private Row toRow(String text, int arrow) {
    if (rowsSinceTrailer == 0) {
      boolean isLastLine = limit == 0;
      if (isLastLine && text.contains("\r" + LdbText.TRAILER)) {
        throw bad("holds the whole dump, since its line ends are CR; convert them to LF");
      } else if (spelling == Spelling.UNSAID && HEX_ROW.matcher(text).matches()) {
        throw bad("looks hexadecimal; give --hex, or --no-hex to load it as plain text");
      }
    }
    rowsSinceTrailer++;
    isAfterTrailer = false;
    return Row.checked(
        decode(text.substring(0, arrow)),
        decode(text.substring(arrow + LdbText.ARROW.length())),
        source,
        line);
  }

  private Row withExpiry(@Nullable Row row, String text) {
    int words = text.lastIndexOf(LdbText.EXPIRES);
    if (row == null || !Arrays.equals(row.key(), decode(text.substring(0, words)))) {
      throw bad("gives an expiry, but does not follow the row of its key");
    }
    String time = text.substring(words + LdbText.EXPIRES.length()).strip();
    try {
      return row.expiringAt(Instant.parse(time));
    } catch (DateTimeParseException e) {
      throw bad("the expiry is not a time like 2030-01-31T12:00:00Z");
    }
  }

  private byte[] decode(String field) {
    if (!hex) {
      return field.getBytes(ISO_8859_1);
    }
    String digits = field.strip();
    if (!digits.regionMatches(/* ignoreCase= */ true, 0, "0x", 0, 2)) {
      throw bad("a field does not start with 0x; leave out --hex for a plain dump");
    }
    try {
      return HexFormat.of().parseHex(digits, 2, digits.length());
    } catch (IllegalArgumentException e) {
      throw bad("a field is not pairs of hexadecimal digits");
    }
  }

  private void checkTrailer(String text) {
    Matcher trailer = TRAILER.matcher(text);
    if (text.contains(ARROW_IN_UTF_16)) {
      throw bad("is UTF-16, but a dump must keep its bytes; convert it to UTF-8");
    } else if (!trailer.matches()) {
      throw bad(
          "has no '%s'%s"
              .formatted(
                  LdbText.ARROW, hex ? "" : "; if values hold newlines, dump and load with --hex"));
    }
    long count = Long.parseLong(trailer.group(1));
    if (count != rowsSinceTrailer) {
      throw bad(
          "counts %d rows, but follows %d; if rows were added or removed on purpose, correct it"
              .formatted(count, rowsSinceTrailer));
    }
    if (count > 0 && text.endsWith("\r")) {
      throw bad(
          "ends in CRLF, so every value has gained a byte;"
              + " convert the line ends, or dump with --hex");
    }
    rowsSinceTrailer = 0;
    isAfterTrailer = true;
  }

  /** Only a newline ends a line, and each character stands for a byte. */
  private @Nullable String nextLine() throws IOException {
    line++;
    pending.reset();
    while (pending.size() <= MAX_LINE_BYTES) {
      if (position == limit) {
        position = 0;
        limit = Math.max(0, input.read(buffer));
        if (limit == 0) {
          return pending.size() == 0 ? null : pending.toString(ISO_8859_1);
        }
      }
      int start = position;
      while (position < limit && buffer[position] != '\n') {
        position++;
      }
      pending.write(buffer, start, position - start);
      if (position < limit) {
        position++;
        return pending.toString(ISO_8859_1);
      }
    }
    throw bad("is longer than any row can be");
  }

  private BadTextException bad(String cause) {
    return new BadTextException(source, line, cause);
  }
}
