package dev.varve.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.View;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Numbered keys, and values that prove which key and version they belong to. */
public final class Rows {
  private static final int HEADER_BYTES = 2 * Long.BYTES + Integer.BYTES;

  private Rows() {}

  public static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  /** Keys sort as their numbers do. */
  public static byte[] key(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
  }

  public static long numberOf(byte[] key) {
    return ByteBuffer.wrap(key).getLong();
  }

  /** A value of at least 20 bytes, which compresses to about half. */
  public static byte[] value(long number, long version, int length) {
    ByteBuffer value = ByteBuffer.allocate(Math.max(HEADER_BYTES, length));
    value.putLong(number).putLong(version).putInt(value.capacity());
    long noise = 31 * number + version;
    while (value.remaining() >= Long.BYTES) {
      if (value.position() % 32 < Long.BYTES) {
        noise = noise * 6364136223846793005L + 1442695040888963407L;
      }
      value.putLong(noise);
    }
    return value.array();
  }

  /** Fails unless every byte is that of a value made for this key. */
  public static long versionOf(long number, byte[] value) {
    if (value != null && value.length >= HEADER_BYTES) {
      long version = ByteBuffer.wrap(value).getLong(Long.BYTES);
      if (Arrays.equals(value, value(number, version, value.length))) {
        return version;
      }
    }
    throw new AssertionError(
        "Key " + number + (value == null ? " is missing" : " has a value that was never written"));
  }

  /** The version of every row, by key number. */
  public static NavigableMap<Long, Long> versions(View view) {
    NavigableMap<Long, Long> versions = new TreeMap<>();
    try (Cursor cursor = view.cursor(Range.all())) {
      while (cursor.next()) {
        long number = numberOf(cursor.key());
        if (!versions.isEmpty() && versions.lastKey() >= number) {
          throw new AssertionError("Key " + number + " follows " + versions.lastKey());
        }
        versions.put(number, versionOf(number, cursor.value()));
      }
    }
    return versions;
  }
}
