package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Console;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;
import java.util.Optional;

/** Knows whether a person is watching, and keeps stored bytes from steering what they see. */
final class Terminal {
  private static final int STANDARD_OUTPUT = 1;
  private static final int STANDARD_ERROR = 2;
  private static final HexFormat HEX = HexFormat.of().withUpperCase().withPrefix("\\x");

  private Terminal() {}

  static boolean isOnOutput() {
    return isOpenAs(STANDARD_OUTPUT);
  }

  static boolean isOnError() {
    return isOpenAs(STANDARD_ERROR);
  }

  /**
   * Writes backslashes, controls and bytes that are not UTF-8 as escapes, so all can be told apart.
   */
  static String escape(byte[] bytes) {
    StringBuilder escaped = new StringBuilder();
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer text = CharBuffer.allocate(bytes.length);
    while (in.hasRemaining()) {
      CoderResult result = decoder.decode(in, text.clear(), true);
      escaped.append(escapeControls(text.flip().toString().replace("\\", "\\\\")));
      if (result.isError()) {
        escaped.append(HEX.formatHex(new byte[] {in.get()}));
      }
    }
    return escaped.toString();
  }

  static String escapeControls(String text) {
    StringBuilder escaped = new StringBuilder();
    text.codePoints()
        .forEach(character -> {
          switch (character) {
            case '\n' -> escaped.append("\\n");
            case '\r' -> escaped.append("\\r");
            case '\t' -> escaped.append("\\t");
            default -> {
              String plain = Character.toString(character);
              escaped.append(isControl(character) ? HEX.formatHex(plain.getBytes(UTF_8)) : plain);
            }
          }
        });
    return escaped.toString();
  }

  /** Formatting characters count too, since some reverse the text that follows them. */
  static boolean isControl(int character) {
    int type = Character.getType(character);
    return type == Character.CONTROL || type == Character.FORMAT;
  }

  /** The JDK's console cannot tell of one stream alone. */
  @SuppressWarnings("SystemConsoleNull") // JDK 25 returns null again where there is no terminal.
  private static boolean isOpenAs(int descriptor) {
    Linker linker = Linker.nativeLinker();
    Optional<MemorySegment> isatty = linker.defaultLookup().find("isatty");
    if (isatty.isEmpty()) {
      Console console = System.console();
      return console != null && console.isTerminal();
    }
    try {
      FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT);
      return (int) linker.downcallHandle(isatty.get(), type).invokeExact(descriptor) == 1;
    } catch (Throwable e) {
      throw new IllegalStateException("could not ask whether there is a terminal", e);
    }
  }
}
