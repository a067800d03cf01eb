package dev.varve.internal.io;

import dev.varve.io.Directory;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.io.ReadQueue;
import dev.varve.io.ReadRing;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The file system as seen through one open directory. A path names that directory or a file in it,
 * even if the directory has since been moved. The store's lock is checked before any file is
 * created, renamed, linked or deleted.
 *
 * @param held the files of a read-only store, which it can open even after the writer has deleted
 *     them
 */
record BoundFileSystem(
    FileSystem unbound,
    Path path,
    Directory directory,
    DirectoryGuard guard,
    @Nullable HeldFiles held)
    implements FileSystem {
  @Override
  public String name() {
    return unbound.name();
  }

  @Override
  public OpenFile open(Path file, Mode mode) throws IOException {
    if (mode == Mode.CREATE || mode == Mode.WRITE) {
      guard.requireLock();
    } else if (held != null) {
      return held.open(nameOf(file), mode);
    }
    return mode == Mode.CREATE
        ? guard.listings.change(() -> directory.open(nameOf(file), mode))
        : directory.open(nameOf(file), mode);
  }

  @Override
  public @Nullable ReadRing openRing() throws IOException {
    return unbound.openRing();
  }

  @Override
  public @Nullable ReadQueue openQueue() throws IOException {
    return unbound.openQueue();
  }

  @Override
  public Directory openDirectory(Path other) {
    throw outside(other);
  }

  @Override
  public Kind kind(Path file) throws IOException {
    return file.equals(path) ? Kind.DIRECTORY : directory.kind(nameOf(file));
  }

  @Override
  public List<String> list(Path itself) throws IOException {
    return requireItself(itself).list();
  }

  @Override
  public void createDirectory(Path other) {
    throw outside(other);
  }

  @Override
  public void syncDirectory(Path itself) throws IOException {
    requireItself(itself).sync();
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    change(() -> directory.rename(nameOf(from), nameOf(to)));
  }

  @Override
  public void link(Path existing, Path link) throws IOException {
    link(this, existing, link);
  }

  void link(BoundFileSystem source, Path existing, Path link) throws IOException {
    change(() -> directory.link(source.directory, source.nameOf(existing), nameOf(link)));
  }

  @Override
  public void delete(Path file) throws IOException {
    if (file.equals(path)) {
      directory.deleteItself();
    } else {
      change(() -> directory.delete(nameOf(file)));
    }
  }

  @Override
  public @Nullable Closeable tryLock(Path file, boolean shared) throws IOException {
    return directory.tryLock(nameOf(file), shared);
  }

  private interface NameChange {
    void run() throws IOException;
  }

  private void change(NameChange change) throws IOException {
    guard.requireLock();
    guard.listings.change(() -> {
      change.run();
      return change;
    });
  }

  private Directory requireItself(Path given) {
    if (!given.equals(path)) {
      throw outside(given);
    }
    return directory;
  }

  private String nameOf(Path file) {
    if (!path.equals(file.getParent())) {
      throw outside(file);
    }
    return String.valueOf(file.getFileName());
  }

  private IllegalArgumentException outside(Path other) {
    return new IllegalArgumentException(other + " is out of the reach of " + path);
  }
}
