package dev.varve.internal.compaction;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.MergingCursor;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.state.LiveKeyspace;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** Merges a key range of some sources into an output, in steps. */
final class Rewrite implements Pass {

  private static final int STEPS_PER_BUFFER = 4;

  private final MergingCursor input;
  private final KeyRange range;
  private final boolean hasLimit;
  private final Output output;
  private final CompactionIterator iterator;
  private final long stepBytes;
  private boolean started;
  private boolean onKey;

  /** {@code outputs} makes the output, given the range deletes that it must keep. */
  Rewrite(
      JobContext context,
      LiveKeyspace keyspace,
      List<? extends EntryCursor> newestFirst,
      KeyRange range,
      List<RangeDelete> rangeDeletes,
      Retention retention,
      Function<Fragments, Output> outputs) {
    this.range = range;
    hasLimit = range.hasLimit();
    input = new MergingCursor(newestFirst);
    stepBytes = Math.min(MAX_STEP_BYTES, context.sizes().bufferBytes() / STEPS_PER_BUFFER);
    Fragments fragments = retention.fragment(rangeDeletes).clip(range);
    output = outputs.apply(fragments.retain(retention::isNeeded));
    iterator =
        new CompactionIterator(
            retention, fragments, new OperandFolder(keyspace, context.events()), output);
  }

  @Override
  public boolean step() throws IOException {
    if (!started) {
      started = true;
      onKey = input.seek(range.start()) && isInRange();
    }
    for (long bytes = 0; onKey && bytes < stepBytes; onKey = input.advance() && isInRange()) {
      bytes += Long.BYTES + input.current().key().length() + input.current().valueLength();
      output.beginKey(input.current().key());
      iterator.process(input);
    }
    return onKey;
  }

  @Override
  public long entriesRead() {
    return iterator.entriesRead();
  }

  @Override
  public long tableBytesWritten() {
    return output.tableBytes();
  }

  @Override
  public Output.Files finish() throws IOException {
    return output.finish();
  }

  @Override
  public void close() {
    output.close();
  }

  private boolean isInRange() {
    return !hasLimit || input.current().key().isBefore(range.limit());
  }
}
