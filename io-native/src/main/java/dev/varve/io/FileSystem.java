package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file system at the level of system calls. Nothing is durable until it is synced.
 *
 * <p>Implementations are thread-safe, ignore interrupts and keep the interrupt flag. They report a
 * full disk or quota as {@link NoSpaceException}, and a missing or existing file as the matching
 * exception of {@code java.nio.file}.
 */
public interface FileSystem {
  /** What a path names, after following symbolic links. */
  enum Kind {
    MISSING,
    FILE,
    DIRECTORY
  }

  /** How a file is opened. */
  enum Mode {
    /** Reads an existing file through the page cache. */
    READ,
    /** Reads past the page cache where that is possible: see {@link OpenFile#isDirect()}. */
    READ_DIRECT,
    /** Creates a file that must not exist, for reading and writing. */
    CREATE,
    /** Opens an existing file, for reading and for writing in place. */
    WRITE
  }

  /** A short name for statistics, such as {@code linux} or {@code portable}. */
  String name();

  OpenFile open(Path file, Mode mode) throws IOException;

  /**
   * Opens a ring for this file system's files, or returns null where the system has or allows none.
   *
   * @throws IOException if there is no descriptor for it just now
   */
  @Nullable ReadRing openRing() throws IOException;

  /** Like {@link #openRing}, for a queue. A queue takes two descriptors. */
  @Nullable ReadQueue openQueue() throws IOException;

  /** Opens a directory, following symbolic links. It takes a descriptor. */
  Directory openDirectory(Path directory) throws IOException;

  Kind kind(Path path) throws IOException;

  /** The names in a directory, sorted. */
  List<String> list(Path directory) throws IOException;

  /** Creates one directory, whose parent exists. */
  void createDirectory(Path directory) throws IOException;

  /**
   * Makes the creations, renames, links and deletions in a directory durable.
   *
   * @throws CannotSyncException if its file system takes no such sync
   */
  void syncDirectory(Path directory) throws IOException;

  /** Renames atomically, replacing {@code to} if it exists. */
  void rename(Path from, Path to) throws IOException;

  /**
   * Gives an existing file the further name {@code link}, which must not exist: a hard link.
   *
   * @throws IOException also where the file system cannot link, such as across devices
   */
  void link(Path existing, Path link) throws IOException;

  /** Deletes a file or an empty directory. */
  void delete(Path path) throws IOException;

  /**
   * Locks a file against every other holder, in this process too, without waiting. An exclusive
   * lock creates the file if needed; a shared one only reads it.
   *
   * @return the lock, or null if a conflicting one is held
   */
  @Nullable Closeable tryLock(Path file, boolean shared) throws IOException;
}
