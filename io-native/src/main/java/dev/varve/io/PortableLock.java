package dev.varve.io;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One holder's share of a JDK file lock.
 *
 * <p>POSIX drops a process's lock when the process closes any descriptor of the file. So a file
 * that this JVM has locked is never opened again, and later attempts are answered from a table.
 */
final class PortableLock implements Closeable {
  /** By file identity. Also the monitor for all state here. */
  private static final Map<Object, LockFile> FILES = new HashMap<>();

  private final LockFile file;
  private boolean closed;

  private PortableLock(LockFile file) {
    this.file = file;
  }

  static @Nullable PortableLock tryAcquire(Path path, boolean shared) throws IOException {
    synchronized (FILES) {
      if (!shared && Files.notExists(path)) {
        Channels.open(path, CREATE, WRITE).close();
      }
      Object identity = identity(path);
      LockFile file = FILES.computeIfAbsent(identity, LockFile::new);
      return file.tryHold(path, shared) ? new PortableLock(file) : null;
    }
  }

  @Override
  public void close() throws IOException {
    synchronized (FILES) {
      if (!closed) {
        closed = true;
        file.holders--;
      }
      // Also at a second call, in case an error cut the first short.
      if (file.holders == 0) {
        file.discard();
      }
    }
  }

  private static Object identity(Path path) throws IOException {
    Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    return key != null ? key : path.toRealPath();
  }

  private static final class LockFile {
    private final Object identity;

    /** Keyed by whether the channel is for a shared lock, which needs no right to write. */
    private final Map<Boolean, AsynchronousFileChannel> channels = new HashMap<>();

    private int holders;
    private boolean heldShared;

    LockFile(Object identity) {
      this.identity = identity;
    }

    boolean tryHold(Path path, boolean shared) throws IOException {
      boolean granted = holders == 0 ? tryLock(path, shared) : shared && heldShared;
      if (granted) {
        heldShared = shared;
        holders++;
      }
      return granted;
    }

    private boolean tryLock(Path path, boolean shared) throws IOException {
      boolean keepOpen = false;
      try {
        AsynchronousFileChannel channel = channels.get(shared);
        if (channel == null) {
          channel = Channels.open(path, shared ? READ : WRITE);
          channels.put(shared, channel);
        }
        keepOpen = channel.tryLock(0, Long.MAX_VALUE, shared) != null;
        return keepOpen;
      } catch (OverlappingFileLockException heldInThisJvm) {
        // The holder is unknown to the table, as under another class loader. Closing would drop
        // its lock, so the channel waits here for the next attempt.
        keepOpen = true;
        return false;
      } finally {
        if (!keepOpen) {
          discard();
        }
      }
    }

    private void discard() throws IOException {
      FILES.remove(identity, this);
      for (AsynchronousFileChannel channel : channels.values()) {
        channel.close();
      }
    }
  }
}
