package dev.varve.testing.fs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A test's own access to the files of a {@link SimulatedFileSystem}, for set-up and for damage.
 *
 * <p>It passes by the interceptor, the trace and all limits. A file that it changes is durable at
 * once, and open descriptors see the change.
 */
public final class Disk {
  private final Machine machine;
  private final Tree tree;

  Disk(Machine machine) {
    this.machine = machine;
    tree = machine.tree;
  }

  /** The absolute paths of all files, depth first in order of name. */
  public List<Path> files() {
    List<Path> files = new ArrayList<>();
    edit(() -> tree.forEachFile((path, _) -> files.add(path)));
    return files;
  }

  /** What counts against the capacity: all sizes, with those of deleted files still open. */
  public long usedBytes() {
    return machine.usedBytes();
  }

  public byte[] read(Path file) {
    synchronized (machine) {
      try {
        return tree.file(file).read(0, Integer.MAX_VALUE);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public void createDirectories(Path directory) {
    edit(() -> {
      if (tree.find(directory) == null) {
        add(directory, new DirectoryNode());
      }
    });
  }

  /** Sets a file's whole content, creating the file and its directories if needed. */
  public void write(Path file, byte[] content) {
    edit(() -> {
      if (tree.find(file) == null) {
        add(file, new FileNode());
      }
      truncate(file, 0);
      overwrite(file, 0, content);
    });
  }

  public void overwrite(Path file, long position, byte[] bytes) {
    edit(() -> {
      FileNode node = tree.file(file);
      node.write(position, bytes);
      node.sync();
    });
  }

  public void flipBit(Path file, long position, int bit) {
    edit(() -> {
      byte old = tree.file(file).read(position, 1)[0];
      overwrite(file, position, new byte[] {(byte) (old ^ (1 << bit))});
    });
  }

  public void truncate(Path file, long size) {
    edit(() -> {
      FileNode node = tree.file(file);
      node.resize(size);
      node.sync();
    });
  }

  /** Deletes a file, or a directory with all that is in it. */
  public void delete(Path path) {
    edit(() -> {
      if (tree.existing(path) instanceof DirectoryNode directory) {
        directory.wipe();
      }
      tree.parent(path).setDurably(Tree.nameOf(path), null);
    });
  }

  /**
   * Gives a file or directory another name, which must be free. What is unsynced in it stays so.
   */
  public void move(Path from, Path to) {
    edit(() -> {
      Node node = tree.existing(from);
      tree.parent(from).setDurably(Tree.nameOf(from), null);
      add(to, node);
    });
  }

  /** Flips a synced bit on the device alone, so that only direct reads and a reboot see it. */
  public void rot(Path file, long position, int bit) {
    edit(() -> tree.file(file).rot(position, bit));
  }

  private void add(Path path, Node node) throws IOException {
    createDirectories(Tree.absolute(path).getParent());
    tree.parent(path).setDurably(Tree.nameOf(path), node);
  }

  private void edit(Machine.Action action) {
    synchronized (machine) {
      try {
        action.run();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
