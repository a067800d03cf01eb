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

  /**
   * The store was closed cleanly, with its logs synced up to this point. Any later edit cancels it.
   */
  public record Seal(long log, long end) implements Change {}

  /**
   * What the store records about its clock.
   *
   * @param millis the last time that it saw
   * @param isCustom whether that came from the application's own clock, and was far from the
   *     system's time
   * @param trusted what the time would be without recent forward jumps of the clock
   * @param doubted the time after a jump that is not yet believed; {@link #NONE} if there is none
   * @param doubtedForMillis how long ago that jump happened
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

  /** The sequence number of a drop of a keyspace. No log has a write with this number. */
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
   * A range delete that is recorded here because the disk was too full for the log. Recovery
   * applies it after the logged writes with lower sequence numbers. It ignores logged writes from
   * this number on, which were never acknowledged. The next {@link Flushed} includes it.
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
