package dev.varve.internal.store;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeptChanges;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogCursor;
import dev.varve.internal.write.LogFormat;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells the change feed of a read-only store what is durable. It relies on what the writer leaves
 * in its files: each log record says how much of its log had been synced, and a mark in the
 * manifest confirms the edit before it.
 */
final class ReaderFeedSource implements FeedSource {
  private final TableContext files;
  private final ManifestTail manifest;
  private @Nullable LogCursor scout;
  private long provenLog;
  private long provenOffset;

  ReaderFeedSource(TableContext files, ManifestTail manifest) {
    this.files = files;
    this.manifest = manifest;
  }

  @Override
  public boolean mayHaveMore(long sequence) {
    return true;
  }

  @Override
  public State read(LogCursor reached) throws IOException {
    Version version = manifest.read();
    Edit.Seal seal = version.seal();
    if (seal != null) {
      prove(seal.log(), seal.end());
    } else if (version.flushed().firstLog() != Version.NO_LOG) {
      scout(version, reached);
    }
    // Until a mark follows it, the last edit may still fail, and its commit with it.
    List<KeptChanges.Unlogged> commits = version.kept().commits();
    boolean isInDoubt =
        !commits.isEmpty()
            && commits.getLast().last() == version.lastSequence()
            && !manifest.reader().endsWithMark();
    return new State(
        version,
        isInDoubt ? commits.getLast().first() - 1 : version.lastSequence(),
        provenLog,
        provenOffset);
  }

  @Override
  public long lastSequence() throws IOException {
    Version version = manifest.read();
    LogCursor cursor = cursorAtFirstLog(version);
    BatchReader writes = new BatchReader();
    try {
      while (cursor.log() != Version.NO_LOG && cursor.readToNext(record -> skip(record, writes))) {
        cursor.skipTo(cursor.log() + 1);
      }
    } catch (NoSuchFileException flushedMeanwhile) {
      // The manifest then has a later number.
    }
    return Math.max(writes.sequence(), manifest.read().lastSequence());
  }

  private static boolean skip(RecordReader record, BatchReader writes) {
    if (record.type() == LogFormat.BATCH) {
      for (writes.open(record.payload()); writes.next(); ) {
        // Only its last number counts.
      }
    }
    return true;
  }

  /**
   * Reads ahead of the feed, a log at a time, until it finds proof of a sync beyond the feed's log
   * or reaches the end.
   */
  private void scout(Version version, LogCursor reached) throws IOException {
    LogCursor cursor = scout != null ? scout : cursorAtFirstLog(version);
    scout = cursor;
    long from = Math.max(reached.log(), version.flushed().firstLog());
    cursor.skipTo(from);
    try {
      while (provenLog <= from
          && cursor.readToNext(record -> prove(cursor.log(), record.synced()))) {
        cursor.skipTo(cursor.log() + 1);
      }
    } catch (NoSuchFileException flushedMeanwhile) {
      // The next read of the manifest lists that log among the kept changes.
    }
  }

  private boolean prove(long log, long offset) {
    if (offset > 0 && (log > provenLog || (log == provenLog && offset > provenOffset))) {
      provenLog = log;
      provenOffset = offset;
    }
    return true;
  }

  private LogCursor cursorAtFirstLog(Version version) {
    LogCursor cursor = new LogCursor(files.directory(), files.pool(), version.identity().storeId());
    cursor.skipTo(version.flushed().firstLog());
    return cursor;
  }
}
