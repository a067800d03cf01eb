package dev.varve.flink;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * Lets keys of any length into the store. A part of {@value #MIN_BYTES} bytes or more is cut there,
 * and ends with its SHA-256. A keyspace beside the state's has the whole keys.
 *
 * <p>A map's owner and its key are separate parts, so that its rows keep a common prefix.
 */
final class LongKeys {
  /** Longer keys would fill the store's indexes, and seldom differ only from here on. */
  static final int MIN_BYTES = 4096;

  private LongKeys() {}

  /** Whether a key, whole or as it is stored, has a row among the whole keys. */
  static boolean isLong(byte[] key) {
    return key.length >= MIN_BYTES;
  }

  static byte[] shorten(byte[] part) {
    if (!isLong(part)) {
      return part;
    }
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(part);
      return joined(Arrays.copyOf(part, MIN_BYTES), digest);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  static byte[] shorten(byte[] key, int ownerBytes) {
    return joined(
        shorten(Arrays.copyOf(key, ownerBytes)),
        shorten(Arrays.copyOfRange(key, ownerBytes, key.length)));
  }

  private static byte[] joined(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}
