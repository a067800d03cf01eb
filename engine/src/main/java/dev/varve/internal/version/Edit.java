package dev.varve.internal.version;

import dev.varve.internal.entry.KeyRange;
import java.util.List;
import java.util.stream.Stream;

/** An atomic change to a {@link Version}, across any number of keyspaces. */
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

  /**
   * What the store knows of the time.
   *
   * @param millis the last time that it saw
   * @param isCustom whether that came from a clock of the application's, far from the system's
   * @param trusted the time that it would be if the clock had not jumped forward of late
   * @param doubted where a jump has led that is not believed yet; {@link #NONE} if there is none
   * @param doubtedForMillis for how long that jump has stood
   */
  public record Time(
      long millis, boolean isCustom, long trusted, long doubted, long doubtedForMillis)
      implements Change {
    /** Earlier than any reading of a clock. */
    public static final long NONE = Long.MIN_VALUE;

    /** A time that is not in doubt. */
    public Time(long millis, boolean isCustom) {
      this(millis, isCustom, millis, NONE, 0);
    }
  }

  public record AddKeyspace(int id, String name) implements Change {}

  public record SetMerger(int keyspace, String name) implements Change {}

  /** A keyspace's options as text, without its merger; empty for the defaults. */
  public record SetOptions(int keyspace, String text) implements Change {}

  /** A drop has taken this sequence number, so no log has it. */
  public record DropSequence(long sequence) implements Change {}

  /** How many bytes of commits are kept for the change feed. */
  public record Retention(long bytes) implements Change {}

  /** Adds to the {@link KeptChanges}. */
  public record Keep(List<KeptChanges.Segment> segments, List<KeptChanges.Unlogged> commits)
      implements Change {
    public static Keep of(long first, long last, List<KeptChanges.Part> parts) {
      return new Keep(
          List.of(), List.of(new KeptChanges.Unlogged(first, last, List.copyOf(parts))));
    }
  }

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
