package dev.varve.cli.rocksdb;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.View;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The count and checksum of some rows, in order. */
public final class RowDigest {
  /**
   * The SHA-256 is of each key and value in turn, after their two big-endian 32-bit lengths. An
   * expiry follows its value, as 64 bits of milliseconds.
   */
  public record Sum(long rows, String sha256) {}

  private final MessageDigest digest = sha256();
  private final ByteBuffer word = ByteBuffer.allocate(Long.BYTES);
  private long rows;

  public static Sum of(View view) {
    RowDigest digest = new RowDigest();
    try (Cursor cursor = view.cursor(Range.all())) {
      while (cursor.next()) {
        digest.add(cursor.key(), cursor.value(), cursor.expiresAt().orElse(null));
      }
    }
    return digest.sum();
  }

  public void add(byte[] key, byte[] value, @Nullable Instant expiresAt) {
    rows++;
    digest.update(word.clear().putInt(key.length).putInt(value.length).array());
    digest.update(key);
    digest.update(value);
    if (expiresAt != null) {
      digest.update(word.clear().putLong(expiresAt.toEpochMilli()).array());
    }
  }

  /** Ends the digest. */
  public Sum sum() {
    return new Sum(rows, HexFormat.of().formatHex(digest.digest()));
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }
}
