package dev.varve.backup;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One backup in a repository: a store at one point in time. Immutable and thread-safe, and no
 * method throws.
 */
public final class Backup {
  private final BackupName name;
  private final Instant takenAt;
  private final long sequence;
  private final long bytes;
  private final long addedBytes;
  private final String source;
  private final long storeId;

  /** With no description, that has been found damaged. */
  Backup(Repository repository, BackupName name, @Nullable Description description) {
    this.name = name;
    takenAt = description == null ? Instant.EPOCH : description.takenAt();
    sequence = description == null ? 0 : description.sequence();
    bytes = description == null ? 0 : description.bytes(_ -> true);
    addedBytes = description == null ? 0 : description.bytes(it -> it.token() == name.token());
    source = description == null ? "" : description.source();
    storeId = description == null ? 0 : description.storeId(repository.descriptionOf(name));
  }

  /** Its number in the repository. They rise from 1. */
  public long id() {
    return name.id();
  }

  /**
   * When it was begun, by the system's clock. A backup whose description is damaged has the epoch
   * here, and no other figures.
   */
  public Instant takenAt() {
    return takenAt;
  }

  /** The last commit that it has. {@code Store.changes} gives those after it. */
  public long sequence() {
    return sequence;
  }

  /** The size of all its files, those that it shares with other backups included. */
  public long bytes() {
    return bytes;
  }

  /** The size of the files that taking it added to the repository. */
  public long addedBytes() {
    return addedBytes;
  }

  /** The directory of the store that it was taken from, as text. */
  public String source() {
    return source;
  }

  /**
   * Tells the stores of a repository apart. A store keeps its id when it is moved, copied or
   * restored. It is 0 if the description is damaged.
   */
  public long storeId() {
    return storeId;
  }

  /** Whether the other is the same backup. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Backup backup && name.equals(backup.name);
  }

  /** A hash of its identity. */
  @Override
  public int hashCode() {
    return name.hashCode();
  }

  /** Its number, time and sequence number, for a person to read. */
  @Override
  public String toString() {
    return "Backup[" + id() + ", " + takenAt + ", sequence " + sequence + "]";
  }

  BackupName name() {
    return name;
  }
}
