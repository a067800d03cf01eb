package dev.varve.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import picocli.CommandLine.Option;

/** How keys and values are written in arguments and output: as they are, or in hexadecimal. */
final class Notation {
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  /** What the JVM puts into an argument in place of bytes that it could not decode. */
  private static final char UNDECODED = '\uFFFD';

  @Option(names = "--hex", description = "Keys and values are hexadecimal, like 0x6B6579.")
  private boolean hex;

  byte[] parse(String label, String argument) {
    if (!hex) {
      UsageException.require(
          argument.indexOf(UNDECODED) < 0, label + " is not UTF-8 text; give its bytes with --hex");
      return argument.getBytes(UTF_8);
    }
    try {
      return HEX.parseHex(argument.replaceFirst("^0[xX]", ""));
    } catch (IllegalArgumentException e) {
      throw new UsageException(label + " '" + argument + "' is not pairs of hexadecimal digits");
    }
  }

  byte[] format(byte[] bytes) {
    return hex ? ("0x" + HEX.formatHex(bytes)).getBytes(US_ASCII) : bytes;
  }
}
