package dev.varve.internal.io;

import dev.varve.io.ChangeStamp;
import dev.varve.io.Directory;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to list the directory, to check that nobody has deleted a file of the store.
 *
 * <p>A small store lists it after every change. In a large store, that would make each flush cost
 * time for every file. So a large store uses the directory's modification time to tell its own
 * changes from foreign ones, and lists at once only after a foreign one. A foreign change can hide
 * behind an own change at the same instant, so it also lists at intervals, which are long enough to
 * keep the average cost of a check constant.
 */
final class ListingSchedule {
  /** A listing of this many takes about as long as one sync. */
  private static final int SMALL_STORE_FILES = 1024;

  private static final int FILES_PER_CHECK = 16;

  private final Directory directory;

  /** Held while the store changes the directory, which may be slow. Checks do not take it. */
  private final Object changes = new Object();

  /** The directory's modification time, if only the store has changed it since the last listing. */
  private volatile @Nullable Object explained;

  private volatile int files;

  // Guarded by the caller of check.
  private @Nullable ChangeStamp listed;
  private long skipped;

  /** Creates, renames, links or deletes a file. */
  @FunctionalInterface
  interface Change<T extends @Nullable Object> {
    T run() throws IOException;
  }

  ListingSchedule(Directory directory) {
    this.directory = directory;
  }

  void check(DirectoryGuard.Listing listing) throws IOException {
    ChangeStamp stamp = directory.changeStamp();
    boolean mayWait =
        files > SMALL_STORE_FILES
            && stamp.version().equals(explained)
            && ++skipped < files / FILES_PER_CHECK;
    if (!stamp.equals(listed) && !mayWait) {
      files = listing.run();
      listed = stamp;
      explained = stamp.version();
      skipped = 0;
    }
  }

  <T extends @Nullable Object> T change(Change<T> change) throws IOException {
    if (files <= SMALL_STORE_FILES) {
      return change.run();
    }
    synchronized (changes) {
      boolean isExplained = directory.changeStamp().version().equals(explained);
      T result = change.run();
      try {
        explained = isExplained ? directory.changeStamp().version() : null;
      } catch (Throwable leadsToAListing) {
        // The change has been made, and its result must reach the caller.
      }
      return result;
    }
  }
}
