package dev.varve.cli.text;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A key and its value, as read from text.
 *
 * @param expiresAt null for a row that does not expire
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
public record Row(byte[] key, byte[] value, @Nullable Instant expiresAt, long line) {
  public static final int MAX_KEY_BYTES = 64 << 10;
  static final int MAX_VALUE_BYTES = 256 << 20;

  /** Refuses a row that no store can take, by its line. */
  static Row checked(byte[] key, byte[] value, String source, long line) {
    checkLength("key", key, MAX_KEY_BYTES, source, line);
    checkLength("value", value, MAX_VALUE_BYTES, source, line);
    return new Row(key, value, null, line);
  }

  Row expiringAt(Instant time) {
    return new Row(key, value, time, line);
  }

  private static void checkLength(String what, byte[] bytes, int limit, String source, long line) {
    if (bytes.length > limit) {
      throw new BadTextException(
          source,
          line,
          "the " + what + " has " + bytes.length + " bytes, and the limit is " + limit);
    }
  }
}
