package dev.varve.internal.store;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogCursor;
import dev.varve.internal.write.LogFormat;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The logs since one flush, replayed into a memtable as far as the writer has written them. */
final class LogReplica {
  final Memtable memtable;

  private final Version start;
  private final LogCursor cursor;
  private final BatchReader writes = new BatchReader();

  /** How much of each log has been replayed. */
  private final NavigableMap<Long, Long> ends = new TreeMap<>();

  private long sequence;
  private long batchBytes;
  private boolean isAhead;

  LogReplica(TableContext files, Memtable empty, Version start) {
    this.start = start;
    memtable = empty;
    sequence = start.flushed().lastSequence();
    cursor = new LogCursor(files.directory(), files.pool(), start.identity().storeId());
    cursor.skipTo(start.flushed().firstLog());
  }

  /** Whether a version starts from the same logs, so that this replica can go on with it. */
  boolean serves(Version version) {
    return version.flushed().equals(start.flushed())
        && version.unloggedDeletes().equals(start.unloggedDeletes());
  }

  /** The last write that has been added. The caller publishes it. */
  long sequence() {
    return sequence;
  }

  long batchBytes() {
    return batchBytes;
  }

  NavigableMap<Long, Long> ends() {
    return ends;
  }

  /**
   * Replays up to the end of a log. It stops early and returns false at a batch that follows the
   * creation or drop of a keyspace that {@code tables} does not know yet.
   */
  boolean readOn(LiveVersion tables, long lastLog) throws IOException {
    Version version = tables.version();
    isAhead = false;
    for (boolean goesOn = cursor.log() != Version.NO_LOG; goesOn; ) {
      goesOn =
          cursor.readToNext(record -> record.type() != LogFormat.BATCH || add(record, tables))
              && cursor.log() < lastLog;
      ends.put(cursor.log(), cursor.offset());
      cursor.skipTo(goesOn ? cursor.log() + 1 : 0);
    }
    for (Edit.DeleteRange delete : version.unloggedDeletes()) {
      if (delete.sequence() > sequence) {
        memtable.deleteRange(delete.keyspace(), new RangeDelete(delete.range(), delete.sequence()));
        sequence = delete.sequence();
      }
    }
    sequence = Math.max(sequence, version.dropSequence());
    return !isAhead;
  }

  /** Whether the next log or a seal says that there is more than could be read. */
  boolean fallsShortOf(Version version) {
    Edit.Seal seal = version.seal();
    return cursor.isAtGap()
        || (seal != null && (cursor.log() < seal.log() || cursor.offset() < seal.end()));
  }

  private boolean add(RecordReader record, LiveVersion tables) {
    Version version = tables.version();
    writes.open(record.payload());
    long first = writes.sequence() + 1;
    if (first >= version.endOfLogged()) {
      return true;
    } else if (first <= sequence) {
      throw record.payload().damaged("a write does not fit the writes before it");
    }
    // Only a drop leaves a gap in the sequence numbers, so an unexplained gap means that the
    // manifest has moved on.
    isAhead = first > Math.max(sequence, version.dropSequence()) + 1;
    while (!isAhead && writes.next()) {
      isAhead = writes.keyspace() >= version.identity().nextKeyspaceId();
    }
    if (isAhead) {
      return false;
    }
    Decoder batch = record.payload();
    batchBytes += batch.remaining();
    for (writes.open(batch); writes.next(); ) {
      LiveKeyspace keyspace = tables.keyspace(writes.keyspace());
      if (keyspace != null) {
        keyspace.noteWrite(writes);
        memtable.add(writes);
      }
    }
    sequence = writes.sequence();
    writes.release();
    return true;
  }
}
