package dev.varve.internal.compaction;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.merge.MergingCursor;
import dev.varve.internal.rangedel.Fragments;
import dev.varve.internal.rangedel.RangeDelete;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.TableInfo;
import java.io.IOException;
import java.util.List;

/** Merges sources into a run, in steps. */
final class Rewrite implements AutoCloseable {
  private static final long MAX_STEP_BYTES = 1 << 20;
  private static final int STEPS_PER_BUFFER = 4;

  private final MergingCursor input;
  private final RunWriter output;
  private final VersionSieve sieve;
  private final long stepBytes;
  private boolean started;
  private boolean onKey;

  Rewrite(
      StoreState state,
      LiveKeyspace keyspace,
      List<? extends EntryCursor> newestFirst,
      List<RangeDelete> rangeDeletes,
      Retention retention) {
    input = new MergingCursor(newestFirst);
    stepBytes = Math.min(MAX_STEP_BYTES, state.bufferBytes() / STEPS_PER_BUFFER);
    Fragments fragments = retention.fragment(rangeDeletes);
    output =
        new RunWriter(state.tables(), keyspace.settings(), fragments.retain(retention::isNeeded));
    sieve =
        new VersionSieve(retention, fragments, new OperandFolder(keyspace, state.events()), output);
  }

  /** Does a bounded amount of work, and returns whether there is more. */
  boolean step() throws IOException {
    if (!started) {
      started = true;
      onKey = input.seek(Key.START);
    }
    for (long bytes = 0; onKey && bytes < stepBytes; onKey = input.advance()) {
      bytes += Long.BYTES + input.current().key().length() + input.current().valueLength();
      output.beginKey(input.current().key());
      sieve.sift(input);
    }
    return onKey;
  }

  long entriesRead() {
    return sieve.entriesRead();
  }

  /** Hands over the tables, which are synced. */
  List<TableInfo> finish() throws IOException {
    return output.finish();
  }

  @Override
  public void close() {
    output.close();
  }
}
