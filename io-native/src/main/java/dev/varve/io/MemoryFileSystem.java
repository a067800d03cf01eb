package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One directory on the heap, laid over another file system. That one handles all other paths. It
 * also provides the rings and queues, since a budget shares those among its stores.
 */
public final class MemoryFileSystem implements FileSystem {
  private static final Path ROOT = Path.of("/varve.memory").toAbsolutePath();
  private static final AtomicLong COUNT = new AtomicLong();

  private final FileSystem disk;
  private final Path path = ROOT.resolve(Long.toString(COUNT.incrementAndGet()));
  private final MemoryDirectory directory = new MemoryDirectory(path);

  public MemoryFileSystem(FileSystem disk) {
    this.disk = disk;
  }

  /**
   * The path of the directory, which always exists. Only {@link #openDirectory} reaches its files.
   */
  public Path directory() {
    return path;
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public OpenFile open(Path file, Mode mode) throws IOException {
    return disk.open(onDisk(file), mode);
  }

  @Override
  public @Nullable ReadRing openRing() throws IOException {
    return disk.openRing();
  }

  @Override
  public @Nullable ReadQueue openQueue() throws IOException {
    return disk.openQueue();
  }

  @Override
  public Directory openDirectory(Path other) throws IOException {
    return other.equals(path) ? directory : disk.openDirectory(onDisk(other));
  }

  @Override
  public Kind kind(Path other) throws IOException {
    return other.equals(path) ? Kind.DIRECTORY : disk.kind(onDisk(other));
  }

  @Override
  public List<String> list(Path other) throws IOException {
    return disk.list(onDisk(other));
  }

  @Override
  public void createDirectory(Path other) throws IOException {
    disk.createDirectory(onDisk(other));
  }

  @Override
  public void syncDirectory(Path other) throws IOException {
    if (!other.equals(ROOT)) {
      disk.syncDirectory(onDisk(other));
    }
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    disk.rename(onDisk(from), onDisk(to));
  }

  @Override
  public void link(Path existing, Path link) throws IOException {
    disk.link(onDisk(existing), onDisk(link));
  }

  @Override
  public void delete(Path other) throws IOException {
    disk.delete(onDisk(other));
  }

  @Override
  public @Nullable Closeable tryLock(Path file, boolean shared) throws IOException {
    return disk.tryLock(onDisk(file), shared);
  }

  private static Path onDisk(Path other) throws IOException {
    if (other.startsWith(ROOT)) {
      throw new AccessDeniedException(other.toString(), null, "It belongs to a store in memory");
    }
    return other;
  }
}
