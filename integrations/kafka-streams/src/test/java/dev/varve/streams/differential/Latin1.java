package dev.varve.streams.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.apache.kafka.common.serialization.Serdes;

/** One byte for each character, so that a string can stand for any bytes and sorts as they do. */
public final class Latin1 extends Serdes.WrapperSerde<String> {
  public Latin1() {
    super((_, text) -> bytes(text), (_, bytes) -> text(bytes));
  }

  static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(ISO_8859_1);
  }

  static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, ISO_8859_1);
  }
}
