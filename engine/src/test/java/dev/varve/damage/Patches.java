package dev.varve.damage;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Reads a fuzzer's input as changes to a sound sample. Every input then gets deep into a parser, no
 * corpus is needed, and an input means the same whatever salts the sample's files drew.
 */
final class Patches {
  /** {@code | kind: u8 | place: u16 | operand: u8 |} */
  static final int BYTES_EACH = 4;

  private static final int MAX_SAMPLE_BYTES = 64 << 10;
  private static final byte[] EXTREMES = {0, 1, 0x7f, (byte) 0x80, (byte) 0xff};

  private Patches() {}

  static byte[] apply(byte[] sample, ByteBuffer patches) {
    byte[] bytes = sample.clone();
    while (patches.remaining() >= BYTES_EACH && bytes.length > 0) {
      int kind = Byte.toUnsignedInt(patches.get()) % 16;
      int at = Short.toUnsignedInt(patches.getShort()) % bytes.length;
      int operand = Byte.toUnsignedInt(patches.get());
      int end = Math.min(bytes.length, at + 1 + operand % 9);
      switch (kind) {
        case 0, 1, 2, 3 -> bytes[at] = (byte) operand;
        case 4, 5, 6 -> bytes[at] ^= (byte) (1 << (operand % Byte.SIZE));
        case 7, 8, 9 -> bytes[at] += (byte) (operand % 9 - 4);
        case 10, 11, 12 -> Arrays.fill(bytes, at, end, EXTREMES[operand % EXTREMES.length]);
        case 13 -> bytes = splice(bytes, at, end);
        case 14 -> bytes = bytes.length < MAX_SAMPLE_BYTES ? splice(bytes, end, at) : bytes;
        default -> bytes = Arrays.copyOf(bytes, at);
      }
    }
    return bytes;
  }

  /** The bytes before one place and those from another, which drops or repeats what is between. */
  private static byte[] splice(byte[] bytes, int before, int from) {
    return ByteBuffer.allocate(before + bytes.length - from)
        .put(bytes, 0, before)
        .put(bytes, from, bytes.length - from)
        .array();
  }
}
