package dev.varve.cli;

import dev.varve.cli.text.Row;

/** How the keys, or the values, of one keyspace are written in arguments and output. */
interface Form {
  byte[] parse(String label, String argument);

  /** For the start or the end of a range, which need not be a whole key. */
  default byte[] parseBound(String label, String argument) {
    return parse(label, argument);
  }

  default byte[] parsePrefix(String label, String argument) {
    return parse(label, argument);
  }

  /** For a key that is to be written, and so must be one that a store can hold. */
  default byte[] parseKey(String argument) {
    byte[] key = parse("KEY", argument);
    UsageException.require(key.length <= Row.MAX_KEY_BYTES, "KEY is longer than 64 KiB");
    return key;
  }

  /**
   * For what a loaded file has. Its reader has already made bytes of plain and hexadecimal text.
   */
  default byte[] ofCell(String label, byte[] cell) {
    return cell;
  }

  byte[] format(byte[] bytes);

  Object toJson(byte[] bytes);

  /** For a sentence, in which its end must show. */
  String quote(byte[] bytes);
}
