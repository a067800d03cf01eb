package dev.varve.internal.io;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.io.Directory;
import dev.varve.io.FileSystem;
import dev.varve.io.Mapping;
import dev.varve.io.OpenFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the files of a read-only store readable after the writer has deleted them. Each is held by
 * a descriptor, or by a mapping once the budget has no descriptor to spare. The writer does not
 * need to know, and the system frees the space when the reader exits. Thread-safe.
 */
public final class HeldFiles implements Closeable {
  /** Has neither a descriptor nor a mapping if the reader has too many files. */
  private static final class Hold {
    @Nullable OpenFile file;
    @Nullable Mapping mapping;
    long bytes;
    int users = 1;

    /** How many calls of {@link HeldFiles#release} end the hold. */
    int owners = 1;
  }

  private final Directory directory;
  private final DescriptorCache descriptors;

  @GuardedBy("this")
  private final Map<String, Hold> byName = new LinkedHashMap<>();

  HeldFiles(Directory directory, DescriptorCache descriptors) {
    this.directory = directory;
    this.descriptors = descriptors;
  }

  /**
   * Holds a file unless it is held already. Returns false if it is missing. A file that grows
   * always gets a descriptor, since a mapping has a fixed size.
   */
  public synchronized boolean hold(FileName name, boolean grows) throws IOException {
    if (byName.containsKey(name.toString())) {
      return true;
    }
    Hold hold = new Hold();
    byName.put(name.toString(), hold);
    try {
      hold.file = directory.open(name.toString(), FileSystem.Mode.READ);
      if (!descriptors.addHeld() && !grows) {
        hold.bytes = hold.file.size();
        hold.mapping = descriptors.addMapped() ? hold.file.map() : null;
        if (hold.mapping == null) {
          descriptors.removeMapped();
        }
        closeDescriptor(hold);
      }
      return true;
    } catch (Throwable e) {
      byName.remove(name.toString());
      leave(hold);
      if (e instanceof NoSuchFileException) {
        return false;
      }
      throw e;
    }
  }

  /**
   * If a file is held, makes its hold outlast one more release. A table can return to the version
   * while an old view still has it, if the writer has abandoned the edit that removed it.
   */
  public synchronized void addOwner(FileName name) {
    Hold hold = byName.get(name.toString());
    if (hold != null) {
      hold.owners++;
    }
  }

  /**
   * Whether a file is read through its hold because it was deleted. A ring cannot read such a file.
   */
  static boolean isDeleted(OpenFile file) {
    return file instanceof Deleted;
  }

  public synchronized void release(Path file) {
    String name = String.valueOf(file.getFileName());
    Hold hold = byName.get(name);
    if (hold != null && --hold.owners == 0) {
      byName.remove(name);
      leave(hold);
    }
  }

  /**
   * Opens a file by name if it still exists, since only that allows direct reads. Otherwise it
   * reads through the hold.
   */
  OpenFile open(String name, FileSystem.Mode mode) throws IOException {
    try {
      return directory.open(name, mode);
    } catch (NoSuchFileException e) {
      synchronized (this) {
        Hold hold = byName.get(name);
        if (hold == null) {
          throw e;
        } else if (hold.file == null && hold.mapping == null) {
          throw new IOException(
              "The file is gone, and the reader had no descriptor to hold it with. Refresh the store, or raise the limit of open files",
              e);
        }
        Deleted file = new Deleted(hold);
        hold.users++;
        return file;
      }
    }
  }

  @Override
  public synchronized void close() {
    for (String name : List.copyOf(byName.keySet())) {
      leave(requireNonNull(byName.remove(name)));
    }
  }

  private synchronized void leave(Hold hold) {
    if (--hold.users == 0) {
      closeDescriptor(hold);
      if (hold.mapping != null) {
        descriptors.removeMapped();
        Failures.closeQuietly(hold.mapping);
      }
    }
  }

  private void closeDescriptor(Hold hold) {
    OpenFile file = hold.file;
    if (file != null) {
      hold.file = null;
      descriptors.removeHeld();
      Failures.closeQuietly(file);
    }
  }

  /** A deleted file, read through the descriptor or mapping that holds it. */
  private final class Deleted implements OpenFile {
    private final Hold hold;
    private final AtomicBoolean isClosed = new AtomicBoolean();

    Deleted(Hold hold) {
      this.hold = hold;
    }

    @Override
    public int read(long position, long address, int length) throws IOException {
      return hold.file != null
          ? hold.file.read(position, address, length)
          : requireNonNull(hold.mapping).read(position, address, length);
    }

    @Override
    public long size() throws IOException {
      return hold.file != null ? hold.file.size() : hold.bytes;
    }

    @Override
    public int write(long position, long address, int length) {
      throw new NonWritableChannelException();
    }

    @Override
    public void allocate(long position, long length) {
      throw new NonWritableChannelException();
    }

    @Override
    public void truncate(long size) {
      throw new NonWritableChannelException();
    }

    @Override
    public void sync() {
      // The writer deletes a file only once its successors are durable.
    }

    @Override
    public void advise(Advice advice) {}

    @Override
    public boolean isDirect() {
      return false;
    }

    @Override
    public int alignment() {
      return 1;
    }

    @Override
    public @Nullable Mapping map() throws IOException {
      return hold.file != null ? hold.file.map() : null;
    }

    @Override
    public void close() {
      if (!isClosed.getAndSet(true)) {
        leave(hold);
      }
    }
  }
}
