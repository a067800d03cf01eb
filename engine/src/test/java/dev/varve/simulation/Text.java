package dev.varve.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.URLEncoder;

/** The model keeps bytes as Latin-1 strings, which compare by content and sort as keys do. */
final class Text {
  private static final int SHOWN_CHARS = 16;

  private Text() {}

  static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  static String of(byte[] bytes) {
    return bytes == null ? null : new String(bytes, ISO_8859_1);
  }

  /** A short, printable form. */
  static String show(String text) {
    if (text == null) {
      return "nothing";
    }
    String start = text.substring(0, Math.min(text.length(), SHOWN_CHARS));
    String rest = start.equals(text) ? "" : "+" + (text.length() - SHOWN_CHARS);
    return "'" + URLEncoder.encode(start, ISO_8859_1) + "'" + rest;
  }
}
