package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A directory reached by its real path, so that changing a symbolic link does not affect it. Each
 * call first checks that the path still leads to the same directory. A move between that check and
 * the call goes unnoticed.
 */
final class PortableDirectory implements Directory {
  private final FileSystem fileSystem;
  private final Path path;
  private final Object identity;

  /**
   * Kept open so that no other directory can reuse the identity. The JDK cannot do this on Windows.
   */
  private final @Nullable AsynchronousFileChannel channel;

  private volatile boolean closed;

  PortableDirectory(FileSystem fileSystem, Path given) throws IOException {
    this.fileSystem = fileSystem;
    path = given.toRealPath();
    BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
    if (!attributes.isDirectory()) {
      throw new NotDirectoryException(given.toString());
    }
    identity = identityOf(attributes);
    channel = Channels.WINDOWS ? null : Channels.open(path, StandardOpenOption.READ);
  }

  @Override
  public OpenFile open(String name, FileSystem.Mode mode) throws IOException {
    return fileSystem.open(checkedPath().resolve(name), mode);
  }

  @Override
  public FileSystem.Kind kind(String name) throws IOException {
    return fileSystem.kind(checkedPath().resolve(name));
  }

  @Override
  public @Nullable Object identity(String name) throws IOException {
    return identityOf(checkedPath().resolve(name));
  }

  @Override
  public @Nullable Object lastingIdentity(String name) throws IOException {
    try {
      BasicFileAttributes attributes =
          Files.readAttributes(checkedPath().resolve(name), BasicFileAttributes.class);
      return List.of(identityOf(attributes), attributes.lastModifiedTime());
    } catch (NoSuchFileException missing) {
      return null;
    }
  }

  @Override
  public long linkCount(String name) throws IOException {
    return Channels.WINDOWS
        ? 0
        : (int) Files.getAttribute(checkedPath().resolve(name), "unix:nlink");
  }

  @Override
  public ChangeStamp changeStamp() throws IOException {
    return ChangeStamp.of(Files.getLastModifiedTime(checkedPath()).to(TimeUnit.NANOSECONDS));
  }

  @Override
  public List<String> list() throws IOException {
    return fileSystem.list(checkedPath());
  }

  @Override
  public void sync() throws IOException {
    Path directory = checkedPath();
    try {
      if (channel != null) {
        channel.force(true);
      }
    } catch (IOException e) {
      // The JDK gives only the system's localized message, so guess the cause from the permissions.
      throw Files.isWritable(directory)
          ? NioErrors.translateWrite(e, directory)
          : new CannotSyncException(directory);
    }
  }

  @Override
  public void rename(String from, String to) throws IOException {
    fileSystem.rename(checkedPath().resolve(from), path.resolve(to));
  }

  @Override
  public void link(Directory source, String existing, String link) throws IOException {
    if (!(source instanceof PortableDirectory origin)) {
      throw NioErrors.crossDevice(link);
    }
    fileSystem.link(origin.checkedPath().resolve(existing), checkedPath().resolve(link));
  }

  @Override
  public void delete(String name) throws IOException {
    fileSystem.delete(checkedPath().resolve(name));
  }

  @Override
  public void deleteItself() throws IOException {
    fileSystem.delete(checkedPath());
  }

  @Override
  public @Nullable Closeable tryLock(String name, boolean shared) throws IOException {
    return fileSystem.tryLock(checkedPath().resolve(name), shared);
  }

  /** The JDK locks only files. */
  @Override
  public boolean tryLockItself(boolean shared) {
    return true;
  }

  @Override
  public void close() throws IOException {
    closed = true;
    if (channel != null) {
      channel.close();
    }
  }

  private Path checkedPath() throws IOException {
    if (closed) {
      throw new FileSystemException(path.toString(), null, "The directory is closed");
    }
    if (!identity.equals(identityOf(path))) {
      throw new DisplacedException(
          path, "The directory was moved, deleted or replaced while in use");
    }
    return path;
  }

  private static @Nullable Object identityOf(Path file) throws IOException {
    try {
      return identityOf(Files.readAttributes(file, BasicFileAttributes.class));
    } catch (NoSuchFileException missing) {
      return null;
    }
  }

  /** Windows gives no file key, so the creation time stands in for it. */
  private static Object identityOf(BasicFileAttributes attributes) {
    return Objects.requireNonNullElse(attributes.fileKey(), attributes.creationTime());
  }
}
