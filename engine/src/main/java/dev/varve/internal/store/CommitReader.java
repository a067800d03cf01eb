package dev.varve.internal.store;

import dev.varve.error.ChangesLostException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.version.KeptChanges;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogCursor;
import dev.varve.internal.write.LogFormat;
import dev.varve.io.DisplacedException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads a store's commits in order, from its kept logs, its live logs and its manifest. Sequence
 * numbers are consecutive, so a missing commit shows as a gap. It opens a file for each round of
 * about a megabyte and holds nothing between calls, so a slow consumer costs the store nothing. For
 * one thread at a time.
 */
public final class CommitReader {
  /** Takes the commits. */
  public interface Sink {
    /** {@code names} gives null for a keyspace that was dropped before the batch reached it. */
    void logged(Decoder batch, long last, IntFunction<@Nullable String> names);

    void unlogged(KeptChanges.Unlogged commit);
  }

  /** One read of a file gives about so much, and at least one commit. */
  private static final int ROUND_BYTES = 1 << 20;

  private final StoreDirectory directory;
  private final FeedSource source;
  private final LogCursor cursor;
  private final BatchReader writes = new BatchReader();

  /** The last commit that has been given. */
  private long position;

  private long roundBytes;

  /** Fails at once if the commits after a sequence number cannot be given. */
  public CommitReader(Engine engine, long afterSequence) {
    directory = engine.tables.directory();
    source = FeedSource.of(engine);
    cursor =
        new LogCursor(
            directory, engine.tables.pool(), engine.views.current().version().identity().storeId());
    position = afterSequence;
    try {
      if (afterSequence < 0
          || (afterSequence > engine.views.current().sequence()
              && afterSequence > source.lastSequence())) {
        throw new IllegalArgumentException(
            "The store has no commit " + afterSequence + ": its last is " + source.lastSequence());
      }
      requireKept(source.read(cursor).version());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Whether {@link #read} is worth a call. */
  public boolean mayHaveMore() {
    return source.mayHaveMore(position);
  }

  /** Gives the next commits that are durable, if there are any. */
  public void read(Sink sink) {
    long start = position;
    try {
      for (Version failed = null; position == start; ) {
        FeedSource.State state = source.read(cursor);
        try {
          read(state, sink);
          return;
        } catch (NoSuchFileException e) {
          // A flush may have deleted the log meanwhile. Retry until the version stops changing.
          if (state.version().equals(failed)) {
            throw new ChangesLostException(position, e.getFile() + " is missing");
          }
          failed = state.version();
        }
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void read(FeedSource.State state, Sink sink) throws IOException {
    Version version = state.version();
    requireKept(version);
    long start = position;
    KeptChanges.Unlogged unlogged = version.kept().commitFrom(position + 1);
    if (unlogged != null && unlogged.first() <= position + 1) {
      if (unlogged.last() <= state.sequence()) {
        sink.unlogged(unlogged);
        position = unlogged.last();
      }
      return;
    }
    // A log may hold a failed write with the number of an unlogged commit, or one after the end of
    // its segment. Stop before those.
    long end =
        Math.min(version.endOfLogged(), unlogged == null ? Long.MAX_VALUE : unlogged.first());
    KeptChanges.Segment segment = version.kept().segmentOf(position + 1);
    roundBytes = 0;
    if (segment != null) {
      readKept(segment, record -> take(record, state, Math.min(end, segment.last() + 1), sink));
    } else if (version.flushed().firstLog() != Version.NO_LOG) {
      cursor.skipTo(version.flushed().firstLog());
      while (cursor.readToNext(record -> take(record, state, end, sink))) {
        cursor.skipTo(cursor.log() + 1);
      }
    }
    if (position == start && Math.min(state.sequence(), version.lastSequence()) > position) {
      throw lost(version, "a log that had them is damaged");
    }
  }

  private void readKept(KeptChanges.Segment segment, LogCursor.Visitor visitor) throws IOException {
    for (KeptChanges.Log log : segment.logs()) {
      cursor.skipTo(log.log());
      if (cursor.log() == log.log()
          && !cursor.read(KeptChanges.fileOf(log).pathIn(directory), visitor)) {
        return;
      }
    }
  }

  /** Returns false at a batch that must wait, or that does not come next. */
  private boolean take(RecordReader record, FeedSource.State state, long end, Sink sink) {
    if (record.type() != LogFormat.BATCH) {
      return true;
    }
    Version version = state.version();
    writes.open(record.payload());
    long first = writes.sequence() + 1;
    boolean isKnown = true;
    while (writes.next()) {
      isKnown &= writes.keyspace() < version.identity().nextKeyspaceId();
    }
    long last = writes.sequence();
    writes.release();
    if (last <= position) {
      return true;
    }
    boolean isDurable =
        last <= state.sequence()
            || cursor.log() < state.log()
            || (cursor.log() == state.log() && record.end() <= state.offset());
    if (first > position + 1
        || first >= end
        || !isDurable
        || !isKnown
        || roundBytes >= ROUND_BYTES) {
      return false;
    }
    sink.logged(record.payload(), last, id -> nameOf(id, version));
    position = last;
    roundBytes += record.end() - record.start();
    return true;
  }

  /**
   * The name of a keyspace. For a dropped one it comes from the drop, which is kept for as long as
   * the writes before it are.
   */
  private @Nullable String nameOf(int keyspace, Version version) {
    KeyspaceInfo live = version.keyspaces().get(keyspace);
    if (live != null) {
      return live.name();
    } else if (!version.kept().isOn()) {
      throw lost(version, "");
    }
    for (KeptChanges.Unlogged commit = version.kept().commitFrom(position + 1);
        commit != null;
        commit = version.kept().commitFrom(commit.last() + 1)) {
      for (KeptChanges.Part part : commit.parts()) {
        if (part.keyspace() == keyspace) {
          return part.name();
        }
      }
    }
    return null;
  }

  private void requireKept(Version version) {
    long start = version.kept().start(version.flushed());
    if (position < start) {
      throw lost(
          version,
          "the store has kept only those after "
              + start
              + ", within its retention of "
              + version.kept().retentionBytes()
              + " bytes");
    }
  }

  private ChangesLostException lost(Version version, String reasonWithRetention) {
    return new ChangesLostException(
        position,
        version.kept().isOn()
            ? reasonWithRetention
            : "the store keeps none beyond a flush or a drop. Options.withChangeRetention has it keep them");
  }

  private StoreException failure(IOException cause) {
    return cause instanceof DisplacedException
        ? new ChangesLostException(position, "the store in " + directory.path() + " was replaced")
        : Failures.of("Could not read the changes of " + directory.path(), cause);
  }
}
