package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import dev.varve.internal.assembly.BulkParts;
import dev.varve.internal.assembly.Environment;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Kind;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/**
 * Writes rows in key order to table files, outside any store, for {@link Keyspace#ingest}. That
 * skips the log and the memtable. Thread-safe.
 *
 * <p>A write throws {@code IllegalArgumentException}, and changes nothing, for a key that is not
 * above the last or for a key or value that is too long. After a {@link StoreException} the writer
 * is closed.
 */
public final class BulkWriter implements AutoCloseable {
  private final BulkParts parts;

  private BulkWriter(BulkParts parts) {
    this.parts = parts;
  }

  /** A writer with the default options. See {@link #create(Path, Options, String)}. */
  public static BulkWriter create(Path directory) {
    return create(directory, Options.defaults(), "", Environment.system());
  }

  /**
   * A writer that uses the budget of {@code options}, and their settings for one keyspace.
   *
   * @throws StoreException unless the directory is missing or empty
   */
  public static BulkWriter create(Path directory, Options options, String keyspace) {
    Arguments.checkKeyspaceName(keyspace);
    return create(directory, options, keyspace, Environment.system());
  }

  static BulkWriter create(
      Path directory, Options options, String keyspace, Environment environment) {
    Arguments.checkPath(directory, "directory");
    requireNonNull(options, "options");
    return new BulkWriter(BulkParts.open(directory, options, keyspace, environment));
  }

  /** Sets a key's value. */
  public synchronized void put(byte[] key, byte[] value) {
    parts.tables.add(Kind.PUT, key, value, Expiry.NEVER);
  }

  /** Sets a key's value until an instant. */
  public synchronized void put(byte[] key, byte[] value, Instant expiresAt) {
    parts.tables.add(Kind.PUT, key, value, Expiry.of(expiresAt));
  }

  /** Removes a key from the keyspace that ingests the files. */
  public synchronized void delete(byte[] key) {
    parts.tables.add(Kind.DELETE, key, Keyspace.NO_VALUE, Expiry.NEVER);
  }

  /**
   * Syncs the files, closes the writer, and returns the files in key order.
   *
   * @throws StoreException if they cannot be written
   */
  public synchronized List<Path> finish() {
    try (parts) {
      return parts.tables.finish();
    }
  }

  /** Deletes the files, unless they were finished. */
  @Override
  public synchronized void close() {
    parts.close();
  }
}
