package dev.varve;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.KeyRange;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One write of a {@link Commit}. Thread-safe while its arrays are not changed. No method throws.
 */
public final class Change {
  /**
   * What a change does.
   *
   * <p>Thread-safe. Only {@code valueOf} throws, as in any enum. More constants may be added.
   */
  public enum Kind {
    /** Sets the key's value. */
    PUT,
    /** Adds the value to the key as an operand. */
    MERGE,
    /** Removes the key. */
    DELETE,
    /** Removes all keys in the range. */
    DELETE_RANGE,
    /**
     * Says that files with keys in the range were ingested. Their rows follow in the same commit,
     * as puts and deletes.
     */
    INGEST,
    /** Removes the keyspace. */
    DROP
  }

  private final Kind kind;
  private final String keyspace;
  private final byte[] key;
  private final byte[] value;
  private final @Nullable KeyRange range;
  private final long expiresAtMillis;

  /** Of one row. {@code rowKind} is as the format has it. */
  Change(int rowKind, String keyspace, byte[] key, byte[] value, long expiresAtMillis) {
    this.kind =
        rowKind == dev.varve.internal.entry.Kind.PUT
            ? Kind.PUT
            : rowKind == dev.varve.internal.entry.Kind.MERGE ? Kind.MERGE : Kind.DELETE;
    this.keyspace = keyspace;
    this.key = key;
    this.value = value;
    this.range = null;
    this.expiresAtMillis = expiresAtMillis;
  }

  Change(Kind kind, String keyspace, KeyRange range) {
    this.kind = kind;
    this.keyspace = keyspace;
    this.key = range.start().toBytes();
    this.value = Keyspace.NO_VALUE;
    this.range = range;
    this.expiresAtMillis = Expiry.NEVER;
  }

  /** What it does. */
  public Kind kind() {
    return kind;
  }

  /** The keyspace's name. */
  public String keyspace() {
    return keyspace;
  }

  /**
   * The key, or the start of the range. The array belongs to this change, and is not copied again.
   */
  public byte[] key() {
    return key;
  }

  /** The value of a put or the operand of a merge, and otherwise empty. It is not copied again. */
  public byte[] value() {
    return value;
  }

  /** The keys that it concerns: the one key of a put, merge or delete, and all keys for a drop. */
  public Range range() {
    return range != null ? new Bounds(range) : Range.through(key, key);
  }

  /** The key after its {@link #range}; empty if there is no such limit. */
  public Optional<byte[]> limit() {
    KeyRange keys = Bounds.of(range());
    return keys.hasLimit() ? Optional.of(keys.limit().toBytes()) : Optional.empty();
  }

  /** When a put or an operand expires, if it does. No change tells of the expiry itself. */
  public Optional<Instant> expiresAt() {
    return Expiry.toInstant(expiresAtMillis);
  }

  /** Whether the other is a change with the same content. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Change change
        && kind == change.kind
        && keyspace.equals(change.keyspace)
        && Arrays.equals(key, change.key)
        && Arrays.equals(value, change.value)
        && Objects.equals(range, change.range)
        && expiresAtMillis == change.expiresAtMillis;
  }

  /** A hash of the content. */
  @Override
  public int hashCode() {
    return Objects.hash(kind, keyspace, Arrays.hashCode(key), Arrays.hashCode(value));
  }

  /** The kind, the keyspace and the keys, for a person to read. */
  @Override
  public String toString() {
    return kind + " " + keyspace + " " + (range != null ? range() : HexFormat.of().formatHex(key));
  }
}
