package dev.varve.cli.text;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Turns bytes into text so that a bad byte can be blamed on its line. */
final class Decoding {
  /** The byte-order mark of UTF-8, where each byte is taken for a character. */
  static final String MARK_AS_LATIN_1 = "\u00EF\u00BB\u00BF";

  /** Stands for a bad byte. A decoder that threw would do so a buffer ahead of the line. */
  private static final char BAD_BYTE = '\0';

  private Decoding() {}

  static Reader open(InputStream input, Charset encoding) throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setInputStream(input)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : encoding;
    return new InputStreamReader(
        bytes,
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(String.valueOf(BAD_BYTE)));
  }

  /** Real NULs count too: they mean a binary file or a wider encoding. */
  static boolean hasBadBytes(String text) {
    return text.indexOf(BAD_BYTE) >= 0;
  }

  /** Refuses text that {@link #hasBadBytes}. */
  static void check(String text, String source, long line) {
    if (hasBadBytes(text)) {
      throw new BadTextException(
          source, line, "holds bytes that are not text; if it is not UTF-8, give its --encoding");
    }
  }
}
