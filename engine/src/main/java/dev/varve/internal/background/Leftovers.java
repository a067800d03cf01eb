package dev.varve.internal.background;

import dev.varve.internal.io.FileName;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.scheduler.Worker;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.Views;
import dev.varve.internal.version.KeptChanges;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Deletes the files that an {@code Error} has left behind, as when the heap was too full to clear
 * up. It lists the directory once after one, at a moment when no job or call can own a file.
 */
public final class Leftovers implements Worker {
  private final StoreDirectory directory;
  private final Views views;
  private final Lifecycle lifecycle;
  private final FlushDispatcher flushes;
  private final CompactionDispatcher dispatcher;

  public Leftovers(
      StoreDirectory directory,
      Views views,
      Lifecycle lifecycle,
      FlushDispatcher flushes,
      CompactionDispatcher dispatcher) {
    this.directory = directory;
    this.views = views;
    this.lifecycle = lifecycle;
    this.flushes = flushes;
    this.dispatcher = dispatcher;
  }

  @Override
  public Progress step() {

    if (!lifecycle.hasMetError) {
      return Progress.IDLE;
    }
    // The order of these reads matters. Work that starts later uses file numbers above the limit,
    // and the files of work that has ended are in the view.
    long limit = directory.nextFileNumber();
    if (!lifecycle.isQuiet() || !dispatcher.isIdle() || !flushes.isIdle()) {
      return Progress.IDLE;
    }
    LiveVersion live = views.current().tables();
    if (!views.hasRetired()) {
      lifecycle.hasMetError = false;
      try {
        deleteUnlisted(live, limit);
      } catch (IOException | RuntimeException leftToTheNextOpen) {
        // Other work has already reported a failing disk.
      } catch (Error e) {
        lifecycle.hasMetError = true;
      }
    }
    return Progress.IDLE;
  }

  private void deleteUnlisted(LiveVersion live, long limit) throws IOException {
    Set<Long> kept =
        live.version().kept().files().map(KeptChanges.File::number).collect(Collectors.toSet());

    for (FileName name : directory.ownFiles()) {
      boolean holdsRows =
          name.type() == StoreDirectory.Numbered.TABLE
              || name.type() == StoreDirectory.Numbered.BLOB
              || (name.type() == StoreDirectory.Numbered.CHANGES && !kept.contains(name.number()));
      if (holdsRows && name.number() < limit && !live.contains(name.number())) {
        directory.discard(directory.file(name));
      }
    }
  }
}
