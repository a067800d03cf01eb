package dev.varve.internal.write;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.state.ReadView;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file that reserves disk space for the next flush of a store without a log. Only a flush makes
 * such a store's writes durable, and on a full disk they must be durable before anything can be
 * deleted. Thread-safe.
 */
public final class FlushSpace implements AutoCloseable {
  public static final String NAME = "varve.reserve-flush";

  /** For the next log, the manifest's edit, and the last blocks of a few tables. */
  private static final long OVERHEAD_BYTES = 32 << 10;

  /** Each gets a table and maybe a blob file, which take whole blocks of the disk. */
  private static final long BYTES_PER_KEYSPACE = 8 << 10;

  private final StoreDirectory directory;
  private final Path path;

  @GuardedBy("this")
  private @Nullable OpenFile file;

  private volatile long heldBytes;

  FlushSpace(StoreDirectory directory) {
    this.directory = directory;
    this.path = directory.path().resolve(NAME);
  }

  /** Holds space for a view's memtables and some more bytes. */
  void hold(ReadView view, long moreBytes) throws IOException {
    long wanted = wantedFor(view) + moreBytes;
    if (wanted > heldBytes) {
      grow(wanted + wanted / 4); // The margin keeps a memtable to a few dozen system calls.
    }
  }

  /** Gives back what a flush has made needless. */
  synchronized void shrinkTo(ReadView view) throws IOException {
    long wanted = wantedFor(view);
    if (file != null && wanted < heldBytes) {
      heldBytes = wanted;
      file.truncate(wanted);
    }
  }

  /** Gives back all, also what a crash has left. Returns whether this open held any. */
  synchronized boolean release() {
    boolean heldAny = heldBytes > 0;
    heldBytes = 0;
    if (file != null) {
      Failures.closeQuietly(file);
      file = null;
    }
    directory.discard(path);
    return heldAny;
  }

  @Override
  public synchronized void close() {
    if (file != null) {
      release();
    }
  }

  private synchronized void grow(long bytes) throws IOException {
    if (file == null) {
      // One is left if its deletion has failed.
      boolean exists = directory.fileSystem().kind(path) != FileSystem.Kind.MISSING;
      file =
          directory
              .fileSystem()
              .open(path, exists ? FileSystem.Mode.WRITE : FileSystem.Mode.CREATE);
    }
    file.allocate(heldBytes, bytes - heldBytes);
    heldBytes = bytes;
  }

  private static long wantedFor(ReadView view) {
    long bytes = OVERHEAD_BYTES;
    for (int age = 0; age < view.memtableCount(); age++) {
      bytes +=
          view.memtable(age).usedBytes() + BYTES_PER_KEYSPACE * view.memtable(age).keyspaceCount();
    }
    return bytes;
  }
}
