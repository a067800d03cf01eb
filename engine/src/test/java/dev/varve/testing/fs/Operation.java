package dev.varve.testing.fs;

import java.nio.file.Path;

/**
 * One call to a {@link SimulatedFileSystem}.
 *
 * @param index how many calls came before it
 * @param path the file's name when it was opened, or the new name in a rename or link
 * @param position where a read, write or allocation starts, else 0
 * @param bytes the length asked of those, the size asked of a truncation, the number of a ring's
 *     reads, else 0
 */
public record Operation(long index, Kind kind, Path path, long position, long bytes) {
  /** The method that was called. */
  public enum Kind {
    OPEN(false),
    CREATE(true),
    STAT(false),
    LIST(false),
    CREATE_DIRECTORY(true),
    SYNC_DIRECTORY(true),
    RENAME(true),
    LINK(true),
    DELETE(true),
    LOCK_SHARED(false),
    LOCK_EXCLUSIVE(true),
    READ(false),
    WRITE(true),
    SIZE(false),
    ALLOCATE(true),
    TRUNCATE(true),
    SYNC(true),
    MAP(false),
    MAPPED_READ(false),
    /** A ring starts on some reads, which follow as operations of their own. */
    RING(false),
    CLOSE(false);

    private final boolean mutating;

    Kind(boolean mutating) {
      this.mutating = mutating;
    }
  }

  /** Whether it can change what a crash leaves behind. */
  public boolean mutating() {
    return kind.mutating;
  }
}
