package dev.varve;

import dev.varve.internal.entry.Expiry;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row, copied out of the store. Thread-safe while its arrays are not changed. No method throws.
 */
public final class Entry {
  private final byte[] key;
  private final byte[] value;
  final long expiresAtMillis;

  Entry(byte[] key, byte[] value, long expiresAtMillis) {
    this.key = key;
    this.value = value;
    this.expiresAtMillis = expiresAtMillis;
  }

  /** The key. The array belongs to this entry, and is not copied again. */
  public byte[] key() {
    return key;
  }

  /** The value. The array belongs to this entry, and is not copied again. */
  public byte[] value() {
    return value;
  }

  /** When the row goes, if it does. A merged row lasts as long as the last of its parts. */
  public Optional<Instant> expiresAt() {
    return Expiry.toInstant(expiresAtMillis);
  }

  /** Whether the other is an entry with the same key, value and expiry. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Entry entry
        && Arrays.equals(key, entry.key)
        && Arrays.equals(value, entry.value)
        && expiresAtMillis == entry.expiresAtMillis;
  }

  /** A hash of the contents of the key and the value. */
  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(key) + Arrays.hashCode(value);
  }

  /** The key in hex and the value's length, for a person to read. */
  @Override
  public String toString() {
    return "Entry[" + HexFormat.of().formatHex(key) + ", " + value.length + " bytes]";
  }
}
