package dev.varve.internal.schedule;

import dev.varve.internal.io.FileName;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.work.Worker;
import java.io.IOException;

/**
 * Deletes the files that an {@code Error} has left behind, as when the heap was too full to clear
 * up. It lists the directory once after one, at a moment when no job or call can own a file.
 */
public final class Leftovers implements Worker {
  private final StoreState state;
  private final FlushWorker flushes;
  private final Dispatcher dispatcher;

  public Leftovers(StoreState state, FlushWorker flushes, Dispatcher dispatcher) {
    this.state = state;
    this.flushes = flushes;
    this.dispatcher = dispatcher;
  }

  @Override
  public Progress step() {
    Lifecycle lifecycle = state.lifecycle();
    if (!lifecycle.hasMetError) {
      return Progress.IDLE;
    }
    // In this order: what starts later has later numbers, and what has ended is in the view.
    long limit = state.directory().nextFileNumber();
    if (!lifecycle.isQuiet() || !dispatcher.isIdle() || !flushes.isIdle()) {
      return Progress.IDLE;
    }
    LiveTables live = state.views().current().tables();
    if (!state.views().hasRetired()) {
      lifecycle.hasMetError = false;
      try {
        deleteUnlisted(live, limit);
      } catch (IOException | RuntimeException leftToTheNextOpen) {
        // A disk that fails has been reported by now.
      } catch (Error e) {
        lifecycle.hasMetError = true;
      }
    }
    return Progress.IDLE;
  }

  private void deleteUnlisted(LiveTables live, long limit) throws IOException {
    StoreDirectory directory = state.directory();
    for (FileName name : directory.ownFiles()) {
      boolean holdsRows =
          name.type() == StoreDirectory.Numbered.TABLE
              || name.type() == StoreDirectory.Numbered.BLOB;
      if (holdsRows && name.number() < limit && !live.contains(name.number())) {
        directory.discard(directory.file(name));
      }
    }
  }
}
