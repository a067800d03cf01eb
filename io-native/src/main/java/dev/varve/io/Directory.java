package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An open directory, whose files are reached by name under the rules of {@link FileSystem}.
 *
 * <p>It never acts on a different directory that has taken over its path. On Linux it keeps working
 * if the directory is moved. The portable implementation fails every call after a move.
 */
public interface Directory extends Closeable {
  OpenFile open(String name, FileSystem.Mode mode) throws IOException;

  FileSystem.Kind kind(String name) throws IOException;

  /**
   * A value that is equal for all names of one file, or null if nothing has the name. Once a file
   * is deleted and closed, another may get its identity.
   */
  @Nullable Object identity(String name) throws IOException;

  /**
   * For a file that is never written: like {@link #identity}, but no later file gets the same
   * value. An implementation whose identities recur adds the file's time.
   */
  default @Nullable Object lastingIdentity(String name) throws IOException {
    return identity(name);
  }

  /** How many names an existing file has, in all directories; 0 where that cannot be told. */
  long linkCount(String name) throws IOException;

  /** A stamp that changes soon after each creation, rename or deletion in the directory. */
  ChangeStamp changeStamp() throws IOException;

  /** The names, sorted. */
  List<String> list() throws IOException;

  /** Makes the creations, renames, links and deletions durable. */
  void sync() throws IOException;

  /** Renames atomically, replacing {@code to} if it exists. */
  void rename(String from, String to) throws IOException;

  /** As {@link FileSystem#link}, from a directory of the same file system, or from this one. */
  void link(Directory source, String existing, String link) throws IOException;

  /** Deletes a file. */
  void delete(String name) throws IOException;

  /** Deletes the directory, which must be empty and still at its path. */
  void deleteItself() throws IOException;

  /** As {@link FileSystem#tryLock}. */
  @Nullable Closeable tryLock(String name, boolean shared) throws IOException;

  /**
   * Locks the directory until it is closed, without waiting. No deletion of a file lifts this lock.
   *
   * @return false if a conflicting lock is held; true also where directories cannot be locked
   */
  boolean tryLockItself(boolean shared) throws IOException;

  /**
   * Closes the directory without waiting for calls in progress. On Linux it also closes the files
   * and locks that were opened through it, which an {@link Error} may have leaked. It may be called
   * again.
   */
  @Override
  void close() throws IOException;
}
