package dev.varve.internal.io;

import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.FileSystem;
import dev.varve.io.NoSpaceException;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;

/** Links or copies an immutable file into an open directory. The caller syncs the directory. */
public final class FileCopies {
  /**
   * Write-back is started after each piece of this size, so that the final sync has little to do.
   */
  private static final int WRITE_BACK_BYTES = 4 * Page.BYTES;

  private FileCopies() {}

  /** Makes a hard link, or failing that a synced copy. */
  public static void linkOrCopy(
      StoreDirectory source, Path from, StoreDirectory target, Path to, PagePool pool)
      throws IOException {
    try {
      target.link(source, from, to);
    } catch (FileAlreadyExistsException | NoSpaceException e) {
      throw e;
    } catch (IOException notLinkable) {
      // A read-only store can still open a file that the writer has deleted.
      try (OpenFile original = source.fileSystem().open(from, FileSystem.Mode.READ)) {
        copy(original, target, to, pool);
      } catch (FileAlreadyExistsException linkedAllTheSame) {
        throw notLinkable;
      }
    }
  }

  /** Gives the bytes of a file in order. */
  @FunctionalInterface
  public interface Source {
    /** Fills a page from a position, and returns fewer bytes than a page only at the end. */
    int read(long position, Page page) throws IOException;
  }

  /** Makes a synced copy. */
  public static void copy(OpenFile original, StoreDirectory target, Path to, PagePool pool)
      throws IOException {
    copy(startOf(original, Long.MAX_VALUE), target, to, pool);
  }

  /** The first bytes of a file. */
  public static Source startOf(OpenFile file, long bytes) {
    return (position, page) ->
        Transfers.readFully(
            file, position, page.address(), (int) Math.min(Page.BYTES, bytes - position));
  }

  /** Makes a synced file. */
  public static void copy(Source original, StoreDirectory target, Path to, PagePool pool)
      throws IOException {
    Page page = pool.take();
    try (OpenFile copy = target.fileSystem().open(to, FileSystem.Mode.CREATE)) {
      int read = Page.BYTES;
      for (long position = 0; read == Page.BYTES; position += read) {
        if (position > 0 && position % WRITE_BACK_BYTES == 0) {
          copy.startWriteBack(position - WRITE_BACK_BYTES, WRITE_BACK_BYTES);
        }
        read = original.read(position, page);
        Transfers.writeFully(copy, position, page.address(), read);
      }
      copy.sync();
    } finally {
      pool.release(page);
    }
  }
}
