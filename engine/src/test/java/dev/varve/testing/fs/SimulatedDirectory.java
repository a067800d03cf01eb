package dev.varve.testing.fs;

import dev.varve.io.ChangeStamp;
import dev.varve.io.Directory;
import dev.varve.io.DisplacedException;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.testing.fs.Operation.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A directory descriptor of a {@link SimulatedFileSystem}. Its operations carry the path that it
 * was opened by. Closing it closes nothing else, so that a leak shows.
 */
final class SimulatedDirectory extends Handle implements Directory {
  private enum Lock {
    NONE,
    SHARED,
    EXCLUSIVE
  }

  private final SimulatedFileSystem files;
  private final Tree tree;
  private final DirectoryNode directory;
  private Lock lock = Lock.NONE;

  SimulatedDirectory(SimulatedFileSystem files, Machine machine, Path path) throws IOException {
    Tree bound = machine.tree.boundTo(path);
    super(machine, path, new FileNode());
    this.files = files;
    tree = bound;
    directory = bound.directory(path);
  }

  @Override
  public OpenFile open(String name, FileSystem.Mode mode) throws IOException {
    return files.open(tree, child(name), mode);
  }

  @Override
  public FileSystem.Kind kind(String name) throws IOException {
    return SimulatedFileSystem.kindOf(identity(name));
  }

  @Override
  public Node identity(String name) throws IOException {
    return machine.call(Kind.STAT, child(name), () -> directory.child(name));
  }

  @Override
  public long linkCount(String name) throws IOException {
    return machine.call(
        Kind.STAT,
        child(name),
        () -> {
          FileNode file = tree.file(child(name));
          List<Path> names = new ArrayList<>();
          machine.tree.forEachFile((other, node) -> {
            if (node.equals(file)) {
              names.add(other);
            }
          });
          return machine.countsLinks ? names.size() : 0;
        });
  }

  @Override
  public ChangeStamp changeStamp() {
    synchronized (machine) {
      return new ChangeStamp(directory.names(), false);
    }
  }

  @Override
  public List<String> list() throws IOException {
    return call(
        Kind.LIST,
        0,
        0,
        () -> {
          machine.requireDescriptor(path);
          return directory.names();
        });
  }

  @Override
  public void sync() throws IOException {
    requireOpen();
    machine.run(Kind.SYNC_DIRECTORY, path, 0, directory::sync);
  }

  @Override
  public void rename(String from, String to) throws IOException {
    machine.run(Kind.RENAME, child(to), 0, () -> tree.rename(child(from), child(to)));
  }

  @Override
  public void link(Directory source, String existing, String link) throws IOException {
    SimulatedDirectory from = (SimulatedDirectory) source;
    files.link(from.tree, from.child(existing), tree, child(link));
  }

  @Override
  public void delete(String name) throws IOException {
    machine.run(Kind.DELETE, child(name), 0, () -> tree.delete(child(name)));
  }

  @Override
  public void deleteItself() throws IOException {
    requireOpen();
    machine.run(
        Kind.DELETE,
        path,
        0,
        () -> {
          if (!directory.equals(machine.tree.find(path))) {
            throw new DisplacedException(path, "The directory was moved");
          }
          machine.tree.delete(path);
        });
  }

  @Override
  public Closeable tryLock(String name, boolean shared) throws IOException {
    return files.tryLock(tree, child(name), shared);
  }

  @Override
  public boolean tryLockItself(boolean shared) {
    requireOpen();
    synchronized (machine) {
      for (Handle handle : machine.handles) {
        if (machine.locksDirectories
            && handle instanceof SimulatedDirectory other
            && other.directory.equals(directory)
            && (other.lock == Lock.EXCLUSIVE || (other.lock == Lock.SHARED && !shared))) {
          return false;
        }
      }
      lock = shared ? Lock.SHARED : Lock.EXCLUSIVE;
      return true;
    }
  }

  private Path child(String name) {
    requireOpen();
    return path.resolve(name);
  }
}
