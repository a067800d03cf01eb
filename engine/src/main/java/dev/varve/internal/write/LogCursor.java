package dev.varve.internal.write;

import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.OptionalLong;

/**
 * A position in a chain of logs that a writer may be appending to. It holds nothing open between
 * calls. It stops at the first invalid record, and leaves it to {@link LogReplay} to decide whether
 * that is damage.
 */
public final class LogCursor {
  /** Takes each batch and mark. */
  @FunctionalInterface
  public interface Visitor {
    /** Returns false to stop before the record. */
    boolean accept(RecordReader record) throws IOException;
  }

  private final StoreDirectory directory;
  private final PagePool pool;
  private final long storeId;
  private long log;

  /** After the last record that was taken; 0 before the log's start record. */
  private long offset;

  private long nextStartsAt;

  public LogCursor(StoreDirectory directory, PagePool pool, long storeId) {
    this.directory = directory;
    this.pool = pool;
    this.storeId = storeId;
  }

  public long log() {
    return log;
  }

  public long offset() {
    return offset;
  }

  /** Moves to the start of a log, unless it is there or further on. */
  public void skipTo(long later) {
    if (later > log) {
      log = later;
      offset = 0;
      nextStartsAt = 0;
    }
  }

  /** Reads on in the current log. Returns whether the next one takes over where that has ended. */
  public boolean readToNext(Visitor visitor) throws IOException {
    // Read this first: once the next log exists, this one has all its batches.
    nextStartsAt = startOf(log + 1);
    return read(directory.file(StoreDirectory.Numbered.LOG, log), visitor)
        && offset > 0
        && offset == nextStartsAt;
  }

  /** Whether the last read fell short of where the next log takes over. */
  public boolean isAtGap() {
    return offset < nextStartsAt;
  }

  /** Reads on in the current log, under any name. Returns false if the visitor has stopped it. */
  public boolean read(Path file, Visitor visitor) throws IOException {
    try (RecordReader records = open(file, log)) {
      if (offset > 0) {
        records.skipTo(offset);
      }
      while (records.next() && records.type() != LogFormat.CONTINUED) {
        if (records.type() == LogFormat.BATCH || records.type() == LogFormat.MARK) {
          if (!visitor.accept(records)) {
            return false;
          }
        } else if (records.type() != LogFormat.START) {
          throw records.payload().newerFormat("a record of type " + records.type());
        }
        offset = records.end();
      }
      return true;
    }
  }

  /** The end of the log before it, as a log's start record has it; 0 if there is none. */
  private long startOf(long number) throws IOException {
    try (RecordReader records = open(directory.file(StoreDirectory.Numbered.LOG, number), number)) {
      return records.next() && records.type() == LogFormat.START ? records.payload().getCount() : 0;
    } catch (NoSuchFileException e) {
      return 0;
    }
  }

  private RecordReader open(Path file, long number) throws IOException {
    return RecordReader.open(
        directory.fileSystem(),
        file,
        FileType.LOG,
        OptionalLong.of(LogFormat.salt(storeId, number)),
        pool,
        RecordReader.Reads.CACHED);
  }
}
