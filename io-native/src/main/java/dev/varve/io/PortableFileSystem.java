package dev.varve.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;

/** Files through {@code java.nio} alone, for other systems and for denied native access. */
final class PortableFileSystem extends LocalFileSystem {
  @Override
  public String name() {
    return "portable";
  }

  @Override
  public OpenFile open(Path file, Mode mode) throws IOException {
    return new PortableFile(
        file,
        switch (mode) {
          case READ, READ_DIRECT -> Channels.open(file, READ);
          case CREATE -> Channels.open(file, CREATE_NEW, READ, WRITE);
          case WRITE -> Channels.open(file, READ, WRITE);
        });
  }

  @Override
  public Directory openDirectory(Path directory) throws IOException {
    return new PortableDirectory(this, directory);
  }

  @Override
  public @Nullable ReadRing openRing() {
    return null;
  }

  @Override
  public @Nullable ReadQueue openQueue() {
    return null;
  }

  @Override
  public void createDirectory(Path directory) throws IOException {
    try {
      Files.createDirectory(directory);
    } catch (IOException e) {
      throw NioErrors.translateWrite(e, directory);
    }
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    try {
      // REPLACE_EXISTING would delete the target first, and a crash could leave neither file.
      Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw NioErrors.translateWrite(e, from);
    }
  }

  @Override
  public @Nullable Closeable tryLock(Path file, boolean shared) throws IOException {
    try {
      return PortableLock.tryAcquire(file, shared);
    } catch (IOException e) {
      throw NioErrors.translate(e, file);
    }
  }
}
