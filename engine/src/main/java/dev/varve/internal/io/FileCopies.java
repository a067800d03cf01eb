package dev.varve.internal.io;

import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.FileSystem;
import dev.varve.io.NoSpaceException;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Puts an immutable file in an open directory, which is not synced. */
public final class FileCopies {
  /** The device gets a copy in pieces of this size as it grows, and not all at once at the end. */
  private static final int WRITE_BACK_BYTES = 4 * Page.BYTES;

  private FileCopies() {}

  /** Makes a hard link, or failing that a synced copy. */
  public static void linkOrCopy(
      StoreDirectory source, Path from, StoreDirectory target, Path to, PagePool pool)
      throws IOException {
    try {
      target.link(source, from, to);
    } catch (NoSuchFileException | FileAlreadyExistsException | NoSpaceException e) {
      throw e;
    } catch (IOException notLinkable) {
      try (OpenFile original = source.fileSystem().open(from, FileSystem.Mode.READ)) {
        copy(original, target, to, pool);
      } catch (FileAlreadyExistsException linkedAllTheSame) {
        throw notLinkable;
      }
    }
  }

  /** Makes a synced copy. */
  public static void copy(OpenFile original, StoreDirectory target, Path to, PagePool pool)
      throws IOException {
    Page page = pool.take();
    try (OpenFile copy = target.fileSystem().open(to, FileSystem.Mode.CREATE)) {
      int read = Page.BYTES;
      for (long position = 0; read == Page.BYTES; position += read) {
        if (position > 0 && position % WRITE_BACK_BYTES == 0) {
          copy.startWriteBack(position - WRITE_BACK_BYTES, WRITE_BACK_BYTES);
        }
        read = Transfers.readFully(original, position, page.address(), Page.BYTES);
        Transfers.writeFully(copy, position, page.address(), read);
      }
      copy.sync();
    } finally {
      pool.release(page);
    }
  }
}
