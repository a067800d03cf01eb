package dev.varve.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.stream.Stream;

/** The operations for which {@code java.nio} works well on every system and ignores interrupts. */
abstract class LocalFileSystem implements FileSystem {
  @Override
  public final Kind kind(Path path) throws IOException {
    try {
      boolean directory = Files.readAttributes(path, BasicFileAttributes.class).isDirectory();
      return directory ? Kind.DIRECTORY : Kind.FILE;
    } catch (NoSuchFileException missing) {
      return Kind.MISSING;
    }
  }

  @Override
  public final List<String> list(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.map(entry -> String.valueOf(entry.getFileName())).sorted().toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public final void syncDirectory(Path directory) throws IOException {
    try (Directory open = openDirectory(directory)) {
      open.sync();
    }
  }

  @Override
  public final void link(Path existing, Path link) throws IOException {
    try {
      // Linux would link a symbolic link itself, which does not keep the content alive.
      Files.createLink(link, Files.isSymbolicLink(existing) ? existing.toRealPath() : existing);
    } catch (NoSuchFileException e) {
      // The JDK names the link, whichever of the two paths is at fault.
      throw Files.exists(existing) ? e : new NoSuchFileException(existing.toString());
    } catch (IOException e) {
      throw NioErrors.translateWrite(e, link);
    } catch (UnsupportedOperationException e) {
      throw new FileSystemException(
          link.toString(), existing.toString(), "Hard links are not supported");
    }
  }

  @Override
  public final void delete(Path path) throws IOException {
    try {
      Files.delete(path);
    } catch (IOException e) {
      throw NioErrors.translate(e, path);
    }
  }
}
