package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.store.BulkParts;
import dev.varve.internal.store.Environment;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/**
 * Writes rows in key order to table files, outside any store, for {@link Keyspace#ingest}. That
 * skips the log and the memtable. Thread-safe.
 *
 * <p>Every method throws {@code NullPointerException} for a null argument, and every one but {@link
 * #close} throws {@code IllegalStateException} once the writer is finished or closed. A {@link
 * StoreException} closes the writer; a write that is refused for its arguments changes nothing.
 */
public final class BulkWriter implements AutoCloseable {
  private final BulkParts parts;

  private BulkWriter(BulkParts parts) {
    this.parts = parts;
  }

  /**
   * A writer with the default options and budget.
   *
   * @throws StoreException unless the directory is missing or empty, and can be written
   * @throws IllegalArgumentException if the path is empty or not on the default file system
   */
  public static BulkWriter create(Path directory) {
    return create(directory, Options.defaults(), "", Environment.system());
  }

  /**
   * A writer that uses the budget of {@code options}, and their settings for the keyspace with this
   * name. Any keyspace can ingest the files.
   *
   * @throws StoreException unless the directory is missing or empty, and can be written; or if zstd
   *     is asked for and cannot be loaded
   * @throws IllegalArgumentException if the path is empty or not on the default file system, or the
   *     name is one that {@link Store#keyspace} refuses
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

  /**
   * Sets a key's value.
   *
   * @throws IllegalArgumentException if the key does not sort after the last one or is above 64
   *     KiB, or the value is above 256 MiB
   * @throws StoreException if a file cannot be written
   */
  public synchronized void put(byte[] key, byte[] value) {
    parts.tables.add(Kind.PUT, key, value, Expiry.NEVER);
  }

  /**
   * Sets a key's value until an instant.
   *
   * @throws IllegalArgumentException if the key does not sort after the last one or is above 64
   *     KiB, or the value is above 256 MiB
   * @throws StoreException if a file cannot be written
   */
  public synchronized void put(byte[] key, byte[] value, Instant expiresAt) {
    parts.tables.add(Kind.PUT, key, value, Expiry.of(expiresAt));
  }

  /**
   * Removes a key from the keyspace that ingests the files.
   *
   * @throws IllegalArgumentException if the key does not sort after the last one, or is above 64
   *     KiB
   * @throws StoreException if a file cannot be written
   */
  public synchronized void delete(byte[] key) {
    parts.tables.add(Kind.DELETE, key, Keyspace.NO_VALUE, Expiry.NEVER);
  }

  /**
   * Syncs the files, closes the writer, and returns the files in key order: none, if there were no
   * rows.
   *
   * @throws StoreException if they cannot be written
   */
  public synchronized List<Path> finish() {
    try (parts) {
      return parts.tables.finish();
    }
  }

  /** Deletes the files, unless they were finished. Closing twice does nothing. */
  @Override
  public synchronized void close() {
    parts.close();
  }
}
