package dev.varve.internal.compaction;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.merge.MergingCursor;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.tree.KeyspaceInfo;
import dev.varve.internal.tree.TableInfo;
import java.io.IOException;
import java.util.List;

/** Merges sources into a run, leaving out the versions that no reader can see. */
final class Rewrite implements AutoCloseable {
  private static final long MAX_STEP_BYTES = 1 << 20;
  private static final int STEPS_PER_BUFFER = 4;

  private final MergingCursor input;
  private final Retention retention;
  private final RunWriter output;
  private final long stepBytes;
  private boolean started;
  private boolean onKey;
  private long entriesRead;

  Rewrite(
      StoreState state,
      KeyspaceInfo keyspace,
      List<? extends EntryCursor> newestFirst,
      Retention retention) {
    this.input = new MergingCursor(newestFirst);
    this.retention = retention;
    this.stepBytes = Math.min(MAX_STEP_BYTES, state.bufferBytes() / STEPS_PER_BUFFER);
    this.output = new RunWriter(state.tables(), TableSettings.of(state.options(), keyspace.name()));
  }

  /** Does a bounded amount of work, and returns whether there is more. */
  boolean step() throws IOException {
    if (!started) {
      started = true;
      onKey = input.seek(Key.START);
    }
    for (long bytes = 0; onKey && bytes < stepBytes; onKey = input.advance()) {
      bytes += Long.BYTES + input.current().key().length() + input.current().valueLength();
      copyVersions();
      output.endKey();
    }
    return onKey;
  }

  long entriesRead() {
    return entriesRead;
  }

  /** Hands over the tables, which are synced. */
  List<TableInfo> finish() throws IOException {
    return output.finish();
  }

  @Override
  public void close() {
    output.close();
  }

  private void copyVersions() throws IOException {
    int coveredStripe = -1;
    do {
      EntryCursor version = input.current();
      entriesRead++;
      int stripe = retention.stripeOf(version.sequence());
      if (stripe != coveredStripe && retention.wasPublished(version.sequence())) {
        coveredStripe = stripe;
        copy(version, stripe == Retention.OLDEST_STRIPE);
      }
    } while (input.older());
  }

  private void copy(EntryCursor version, boolean seenByAll) throws IOException {
    if (seenByAll && version.kind() == Kind.DELETE && !retention.mayExistBeneath(version.key())) {
      return;
    }
    // A sequence number that orders nothing any more becomes 0, and its column takes no space.
    output.add(version, seenByAll && retention.isBottom() ? 0 : version.sequence());
  }
}
