package dev.varve.internal.tree;

import dev.varve.internal.entry.KeyRange;
import java.util.List;
import java.util.stream.Stream;

/** An atomic change to a {@link Catalog}, across any number of keyspaces. */
public record Edit(List<Change> changes) {
  public Edit {
    changes = List.copyOf(changes);
  }

  public static Edit of(Change... changes) {
    return new Edit(List.of(changes));
  }

  public Edit and(Change change) {
    return new Edit(Stream.concat(changes.stream(), Stream.of(change)).toList());
  }

  public Edit and(Edit other) {
    return new Edit(Stream.concat(changes.stream(), other.changes.stream()).toList());
  }

  /** The changes of one type. */
  public <T extends Change> List<T> all(Class<T> type) {
    return changes.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** One part of an edit. */
  public sealed interface Change {}

  /** Names the store and the numbers it has handed out. */
  public record Identity(long storeId, long nextFileNumber, int nextKeyspaceId) implements Change {}

  /** All writes up to a sequence number are in tables; the later ones start in the given log. */
  public record Flushed(long lastSequence, long firstLog) implements Change {}

  /** The store was closed with its logs synced up to this point. */
  public record Seal(long log, long end) implements Change {}

  /** The last time that the store saw, and whether it came from a clock of the application's. */
  public record Time(long millis, boolean isCustom) implements Change {}

  public record AddKeyspace(int id, String name) implements Change {}

  public record SetMerger(int keyspace, String name) implements Change {}

  /** Removes a keyspace with all its tables. */
  public record DropKeyspace(int id) implements Change {}

  /**
   * A range delete that a full disk kept out of the log. It follows the logged writes before its
   * sequence number, and any later ones in those logs were never acknowledged. The next {@link
   * Flushed} covers it.
   */
  public record DeleteRange(int keyspace, KeyRange range, long sequence) implements Change {}

  /** A change to the files of one keyspace. */
  public sealed interface FileChange extends Change {
    int keyspace();
  }

  public record AddTable(int keyspace, int level, long run, TableInfo table)
      implements FileChange {}

  /** Adds a blob file, which stays for as long as a table refers to it. */
  public record AddBlob(int keyspace, BlobInfo file) implements FileChange {}

  /** Removals come before additions, so removing and adding one table moves it. */
  public record RemoveTable(int keyspace, long number) implements FileChange {}
}
