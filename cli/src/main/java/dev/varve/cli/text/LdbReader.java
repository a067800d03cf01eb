package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.function.Consumer;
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
  private static final Pattern TRAILER = Pattern.compile(LdbText.TRAILER + "(\\d{1,18})(\r?)");
  private static final String BYTE_ORDER_MARK = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

  private final InputStream input;
  private final String source;
  private final boolean hex;
  private final Consumer<String> warnings;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private int position;
  private int limit;
  private long line;
  private long rowsSinceTrailer;

  public LdbReader(InputStream input, String source, boolean hex, Consumer<String> warnings) {
    this.input = input;
    this.source = source;
    this.hex = hex;
    this.warnings = warnings;
  }

  @Override
  public @Nullable Row next() throws IOException {
    for (String text = nextLine(); text != null; text = nextLine()) {
      int arrow = text.indexOf(LdbText.ARROW);
      if (arrow >= 0) {
        return toRow(text, arrow);
      }
      Matcher trailer = TRAILER.matcher(text);
      if (trailer.matches()) {
        checkTrailer(Long.parseLong(trailer.group(1)), !trailer.group(2).isEmpty());
      } else if (!(hex && text.isBlank())) {
        // In plain text even an empty line is the rest of a value that held a newline.
        throw bad(
            "has no '"
                + LdbText.ARROW
                + "'"
                + (hex ? "" : "; if values hold newlines, dump and load with --hex"));
      }
    }
    if (rowsSinceTrailer > 0) {
      warnings.accept(
          source
              + " does not end with '"
              + LdbText.TRAILER
              + "N'; if it is a dump, it was cut short");
    }
    return null;
  }

  private Row toRow(String text, int arrow) {
    if (!hex && line == 1 && HEX_ROW.matcher(text).matches()) {
      warn("looks hexadecimal, but is loaded as plain text; --hex decodes it");
    } else if (line == 1 && text.startsWith(BYTE_ORDER_MARK)) {
      warn("starts with a byte-order mark, which becomes part of the key");
    }
    rowsSinceTrailer++;
    return Row.checked(
        decode(text.substring(0, arrow)),
        decode(text.substring(arrow + LdbText.ARROW.length())),
        source,
        line);
  }

  private byte[] decode(String field) {
    if (!hex) {
      return field.getBytes(ISO_8859_1);
    }
    String digits = field.stripTrailing();
    if (!digits.regionMatches(/* ignoreCase= */ true, 0, "0x", 0, 2)) {
      throw bad("a field does not start with 0x; leave out --hex for a plain dump");
    }
    try {
      return HexFormat.of().parseHex(digits, 2, digits.length());
    } catch (IllegalArgumentException e) {
      throw bad("a field is not pairs of hexadecimal digits");
    }
  }

  private void checkTrailer(long count, boolean endsInReturn) {
    if (endsInReturn && !hex) {
      throw bad(
          "ends in CRLF, so every value has gained a byte; convert the line ends, or dump with --hex");
    }
    if (count != rowsSinceTrailer) {
      warn("counts " + count + " rows, but follows " + rowsSinceTrailer);
    }
    rowsSinceTrailer = 0;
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

  private void warn(String doubt) {
    warnings.accept(source + ", line " + line + ": " + doubt);
  }

  private BadTextException bad(String cause) {
    return new BadTextException(source, line, cause);
  }
}
