package dev.varve.cli.bulk;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.View;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The count and checksum of some rows, in order. */
public final class RowDigest {
  /** The SHA-256 is of each key and value in turn, after their two big-endian 32-bit lengths. */
  public record Sum(long rows, String sha256) {}

  private final MessageDigest digest = sha256();
  private final ByteBuffer lengths = ByteBuffer.allocate(2 * Integer.BYTES);
  private long rows;

  public static Sum of(View view) {
    RowDigest digest = new RowDigest();
    try (Cursor cursor = view.cursor(Range.all())) {
      while (cursor.next()) {
        digest.add(cursor.key(), cursor.value());
      }
    }
    return digest.sum();
  }

  public void add(byte[] key, byte[] value) {
    rows++;
    digest.update(lengths.clear().putInt(key.length).putInt(value.length).array());
    digest.update(key);
    digest.update(value);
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
