package dev.varve.cli.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Instant;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The text of RocksDB's {@code ldb dump}: {@code key ==> value} lines with no escapes.
 *
 * <p>Varve adds a line {@code key expires at time} below a row that expires. It has no arrow, so no
 * row can be mistaken for it. It repeats the key, so that an edit cannot move it to another row.
 */
public final class LdbText {
  /** Starts the last line, before the number of rows. */
  public static final String TRAILER = "Keys in range: ";

  static final String ARROW = " ==> ";
  static final String EXPIRES = " expires at ";

  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private LdbText() {}

  public static byte[] arrow() {
    return ARROW.getBytes(US_ASCII);
  }

  /** What follows the key on the line of its expiry. */
  public static byte[] expiry(Instant time) {
    return (EXPIRES + time).getBytes(US_ASCII);
  }

  /** Whether a plain dump that starts with this key looks as if an editor had saved it. */
  public static boolean startsWithMark(byte[] key) {
    return new String(key, ISO_8859_1).startsWith(Decoding.MARK_AS_LATIN_1);
  }

  public static String hex(byte[] bytes) {
    return "0x" + HEX.formatHex(bytes);
  }

  /** Why a row's plain line would be read as something else; null if it would not. */
  public static @Nullable String ambiguityOf(byte[] key, byte[] value) {
    String keyText = new String(key, ISO_8859_1);
    if (keyText.contains("\n") || new String(value, ISO_8859_1).contains("\n")) {
      return "it holds a newline";
    }
    // The key's end can also join the real arrow's start to form an earlier one.
    return (keyText + ARROW).indexOf(ARROW) < key.length ? "its key holds '" + ARROW + "'" : null;
  }
}
