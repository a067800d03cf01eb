package dev.varve;

import dev.varve.internal.store.StoreCopy;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A copy of a store at one point in time, which opens as a store. Immutable and thread-safe. No
 * method throws or touches a file, and the lists are unmodifiable.
 *
 * <p>It has the store's reserve for a full disk, and leaves out any log that was kept for salvage.
 */
public final class Checkpoint {
  private final Path directory;
  private final StoreCopy.Listing listing;

  Checkpoint(Path directory, StoreCopy.Listing listing) {
    this.directory = directory;
    this.listing = listing;
  }

  /** Where the copy is. */
  public Path directory() {
    return directory;
  }

  /** All its files. The manifest comes last, and a copy of them is whole once it has arrived. */
  public List<Path> files() {
    return Stream.concat(listing.tables().stream(), listing.others().stream()).toList();
  }

  /**
   * The files that never change. The same name means the same content, in the checkpoints of any
   * store and of any restore or copy of it, so a backup need upload each only once.
   */
  public List<Path> immutableFiles() {
    return listing.tables();
  }
}
