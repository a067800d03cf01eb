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

/** Gives an immutable file a second name, on the same file system or another. */
public final class FileCopies {
  private FileCopies() {}

  /** Makes a hard link, or failing that a synced copy. The new name's directory is not synced. */
  public static void linkOrCopy(FileSystem fileSystem, Path from, Path to, PagePool pool)
      throws IOException {
    try {
      fileSystem.link(from, to);
    } catch (NoSuchFileException | FileAlreadyExistsException | NoSpaceException e) {
      throw e;
    } catch (IOException notLinkable) {
      try {
        copy(fileSystem, from, to, pool);
      } catch (FileAlreadyExistsException linkedAllTheSame) {
        throw notLinkable;
      }
    }
  }

  public static void copy(FileSystem fileSystem, Path from, Path to, PagePool pool)
      throws IOException {
    Page page = pool.take();
    try (OpenFile source = fileSystem.open(from, FileSystem.Mode.READ);
        OpenFile target = fileSystem.open(to, FileSystem.Mode.CREATE)) {
      int read = Page.BYTES;
      for (long position = 0; read == Page.BYTES; position += read) {
        read = Transfers.readFully(source, position, page.address(), Page.BYTES);
        Transfers.writeFully(target, position, page.address(), read);
      }
      target.sync();
    } finally {
      pool.release(page);
    }
  }
}
