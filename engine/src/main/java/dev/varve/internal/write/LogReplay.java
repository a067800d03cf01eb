package dev.varve.internal.write;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Version;
import dev.varve.io.FileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.OptionalLong;

/**
 * Replays a chain of logs from the manifest's first log, for as long as each starts where the last
 * ended. Whatever lies beyond the first gap is a torn tail and is dropped, unless a later record or
 * the seal proves that the gap had been synced. Then the store is damaged.
 */
public final class LogReplay {
  /** Takes each batch. */
  @FunctionalInterface
  public interface Receiver {
    void accept(Decoder batch) throws IOException;
  }

  /**
   * The part of a log that was not replayed.
   *
   * @param records how many sound records follow the damage
   */
  public record DroppedTail(long log, long offset, long bytes, long records) {}

  private final StoreDirectory directory;
  private final PagePool pool;
  private final RecordReader.Reads reads;
  private final Version version;
  private final List<DroppedTail> dropped = new ArrayList<>();

  // The end of the chain so far.
  private long log;
  private long end;
  private boolean continued = true;

  /** Whether a writer has been seen to append, so that nothing beyond the end is a tail. */
  private boolean isGrowing;

  public LogReplay(
      StoreDirectory directory, PagePool pool, Version version, RecordReader.Reads reads) {
    this.directory = directory;
    this.pool = pool;
    this.reads = reads;
    this.version = version;
    this.log = version.flushed().firstLog();
  }

  /** Passes each batch to {@code batches}, in order, and returns what is left. Changes no file. */
  public List<DroppedTail> replay(Receiver batches) throws IOException {
    if (log == Version.NO_LOG) {
      return dropped;
    }
    NavigableSet<Long> present = directory.list(StoreDirectory.Numbered.LOG);
    long next = log;
    boolean linked = true;
    while (linked && present.contains(next)) {
      linked = replayLog(next, batches);
      next += linked ? 1 : 0;
    }
    if (isGrowing
        || (linked
            && continued
            && directory.fileSystem().kind(path(next)) != FileSystem.Kind.MISSING)) {
      return List.of();
    }
    if (linked && continued) {
      throw new CorruptionException(path(next), 0, "the file is missing");
    }
    for (long later : present.tailSet(next, true)) {
      drop(later);
    }
    Edit.Seal seal = version.seal();
    if (seal != null && (log < seal.log() || end < seal.end())) {
      throw damage();
    }
    return dropped;
  }

  /** Returns false, having replayed nothing, if the log does not start where the last ended. */
  private boolean replayLog(long number, Receiver batches) throws IOException {
    try (RecordReader records = open(number)) {
      if (!records.next()) {
        return false;
      }
      if (records.type() != LogFormat.START) {
        throw records.payload().damaged("the log has no start record");
      }
      if (number != version.flushed().firstLog() && records.payload().getCount() != end) {
        return false;
      }
      log = number;
      end = records.end();
      continued = false;
      while (records.next()) {
        switch (records.type()) {
          case LogFormat.BATCH -> batches.accept(records.payload());
          case LogFormat.MARK -> {}
          case LogFormat.CONTINUED -> continued = true;
          default -> throw records.payload().newerFormat("a record of type " + records.type());
        }
        end = continued ? end : records.end();
      }
      RecordReader.Tail tail = records.scanTail();
      if (tail.bytes() > 0 && records.hasGrown()) {
        isGrowing = true;
        return false;
      }
      if (tail.provenSynced() > records.end()) {
        throw damage();
      }
      note(number, records.end(), tail);
      return true;
    }
  }

  /**
   * Drops a log beyond the gap. Logs are synced in order, so if this one was ever synced, the gap
   * is damage.
   */
  private void drop(long number) throws IOException {
    try (RecordReader records = open(number)) {
      boolean started = records.next();
      RecordReader.Tail rest = records.scanTail();
      if (rest.bytes() > 0 && !started && records.hasSoundHeader() && records.hasGrown()) {
        return; // A writer has just begun it.
      }
      if (rest.provenSynced() > 0) {
        throw started || number > log + 1
            ? damage()
            : new CorruptionException(
                path(number), records.end(), "a synced record fails its checksum");
      }
      note(number, records.end(), rest);
    }
  }

  private void note(long number, long offset, RecordReader.Tail tail) {
    if (tail.bytes() > 0) {
      dropped.add(new DroppedTail(number, offset, tail.bytes(), tail.records()));
    }
  }

  private RecordReader open(long number) throws IOException {
    OptionalLong salt = OptionalLong.of(LogFormat.salt(version.identity().storeId(), number));
    return RecordReader.open(directory.fileSystem(), path(number), FileType.LOG, salt, pool, reads);
  }

  private Path path(long number) {
    return directory.file(StoreDirectory.Numbered.LOG, number);
  }

  private CorruptionException damage() {
    if (continued && end > 0) {
      // This log is whole up to its last record, so the fault lies with the next.
      return new CorruptionException(path(log + 1), 0, "the start of a synced log is missing");
    }
    return new CorruptionException(
        path(log), end, "a synced record is missing or fails its checksum");
  }
}
