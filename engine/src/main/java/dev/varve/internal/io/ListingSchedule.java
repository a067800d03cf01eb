package dev.varve.internal.io;

import dev.varve.io.ChangeStamp;
import dev.varve.io.Directory;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Says when a directory must be listed to see that no file is gone. A small store lists it after
 * every change. For a large one that would make each flush cost all its files, so it tells its own
 * changes from a stranger's by the directory's time. A stranger's that falls within one of its own
 * hides there, so it still lists once in as many checks as keep the cost of each constant.
 */
final class ListingSchedule {
  /** A listing of this many takes about as long as one sync. */
  private static final int SMALL_STORE_FILES = 1024;

  private static final int FILES_PER_CHECK = 16;

  private final Directory directory;

  /** Held through each own change, which may be slow. Checks do not take it. */
  private final Object changes = new Object();

  /** The directory's version, as long as only the store has changed it since a listing. */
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
