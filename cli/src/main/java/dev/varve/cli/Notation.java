package dev.varve.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.cli.text.LdbText;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.HexFormat;
import picocli.CommandLine.Option;

/** The form of plain bytes: as they are, or in hexadecimal. */
final class Notation implements Form {
  /** What the JVM puts into an argument in place of bytes that it could not decode. */
  private static final char UNDECODED = '\uFFFD';

  @Option(names = "--hex", description = "Keys and values are hexadecimal, like 0x6B6579.")
  private boolean hex;

  boolean isHex() {
    return hex;
  }

  static Notation hexadecimal() {
    Notation notation = new Notation();
    notation.hex = true;
    return notation;
  }

  @Override
  public byte[] parse(String label, String argument) {
    if (!hex) {
      UsageException.require(
          argument.indexOf(UNDECODED) < 0, label + " is not UTF-8 text; give its bytes with --hex");
      return argument.getBytes(UTF_8);
    }
    try {
      return HexFormat.of().parseHex(argument.replaceFirst("^0[xX]", ""));
    } catch (IllegalArgumentException e) {
      throw new UsageException(label + " '" + argument + "' is not pairs of hexadecimal digits");
    }
  }

  @Override
  public byte[] format(byte[] bytes) {
    return hex ? LdbText.hex(bytes).getBytes(US_ASCII) : bytes;
  }

  /** For a string of JSON, which cannot hold just any bytes. */
  @Override
  public String toJson(byte[] bytes) {
    try {
      return hex
          ? LdbText.hex(bytes)
          : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new UsageException(abbreviate(bytes) + " is not UTF-8 text, as JSON needs; give --hex");
    }
  }

  /** In quotes and with escapes, unless in hexadecimal. */
  @Override
  public String quote(byte[] bytes) {
    return hex ? LdbText.hex(bytes) : '"' + Terminal.escape(bytes).replace("\"", "\\\"") + '"';
  }

  String abbreviate(byte[] bytes) {
    int shown = 40;
    return bytes.length <= shown ? quote(bytes) : quote(Arrays.copyOf(bytes, shown)) + "...";
  }
}
