package dev.varve.internal.compaction;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.MergingCursor;
import dev.varve.internal.entry.RangeDeleteWindow;
import dev.varve.internal.state.LiveKeyspace;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges a key range of some sources into an output, in steps. It loads their range deletes a
 * window at a time, so its heap does not grow with their number.
 */
final class Rewrite implements Pass {
  private static final int STEPS_PER_BUFFER = 4;

  /**
   * What is to be merged.
   *
   * @param rows a cursor on each source, newest first
   * @param rowsAgain makes further cursors, which can seek anywhere
   * @param rangeDeletes fills a window
   */
  record Sources(
      List<? extends EntryCursor> rows,
      Supplier<List<? extends EntryCursor>> rowsAgain,
      Consumer<RangeDeleteWindow> rangeDeletes) {}

  private final MergingCursor input;
  private final Consumer<RangeDeleteWindow> rangeDeletes;
  private final KeyRange range;
  private final Retention retention;
  private final CompactionIterator iterator;
  private final Output output;
  private final long stepBytes;
  private @Nullable KeyRange window;
  private boolean hasLimit;
  private boolean onKey;

  Rewrite(
      JobContext context,
      LiveKeyspace keyspace,
      Sources sources,
      KeyRange range,
      Retention retention,
      Supplier<Output> outputs) {
    this.range = range;
    this.retention = retention;
    rangeDeletes = sources.rangeDeletes();
    input = new MergingCursor(sources.rows());
    stepBytes = Math.min(MAX_STEP_BYTES, context.sizes().bufferBytes() / STEPS_PER_BUFFER);
    output = outputs.get();
    iterator =
        new CompactionIterator(
            retention,
            () -> new MergingCursor(sources.rowsAgain().get()),
            new OperandFolder(keyspace, context.events()),
            output);
  }

  @Override
  public boolean step() throws IOException {
    if (window == null) {
      openWindow(range.start());
      onKey = input.seek(range.start());
    } else if (!isInWindow()) {
      openWindow(window.limit());
    }
    for (long bytes = 0; bytes < stepBytes && isInWindow(); onKey = input.advance()) {
      bytes += Long.BYTES + input.current().key().length() + input.current().valueLength();
      output.beginKey(input.current().key());
      iterator.process(input);
    }
    return isInWindow() || requireNonNull(window).limit().isBefore(range.limit());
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

  private void openWindow(Key from) throws IOException {
    RangeDeleteWindow next = new RangeDeleteWindow(new KeyRange(from, range.limit()));
    rangeDeletes.accept(next);
    window = next.range();
    hasLimit = window.hasLimit();
    Fragments fragments = retention.fragment(next.deletes()).clip(window);
    iterator.setRangeDeletes(fragments);
    output.addRangeDeletes(from, fragments.retain(retention::isNeeded));
  }

  private boolean isInWindow() {
    return onKey && (!hasLimit || input.current().key().isBefore(requireNonNull(window).limit()));
  }
}
