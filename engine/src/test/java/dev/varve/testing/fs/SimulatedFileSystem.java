package dev.varve.testing.fs;

import static dev.varve.testing.fs.Operation.Kind.CREATE;
import static dev.varve.testing.fs.Operation.Kind.CREATE_DIRECTORY;
import static dev.varve.testing.fs.Operation.Kind.DELETE;
import static dev.varve.testing.fs.Operation.Kind.LINK;
import static dev.varve.testing.fs.Operation.Kind.LIST;
import static dev.varve.testing.fs.Operation.Kind.LOCK_EXCLUSIVE;
import static dev.varve.testing.fs.Operation.Kind.LOCK_SHARED;
import static dev.varve.testing.fs.Operation.Kind.OPEN;
import static dev.varve.testing.fs.Operation.Kind.RENAME;
import static dev.varve.testing.fs.Operation.Kind.STAT;
import static dev.varve.testing.fs.Operation.Kind.SYNC_DIRECTORY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.entry.Kind;
import dev.varve.io.Directory;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.io.ReadQueue;
import dev.varve.io.ReadRing;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * An in-memory file system that keeps no promise beyond those of {@link FileSystem}. It starts with
 * only the root directory, is thread-safe, and repeats itself for a seed and an order of calls.
 *
 * <p>Syncing a file does not make its name durable, nor does syncing a directory make its files or
 * its own name durable. A rename is atomic within one directory; between two, each half is kept or
 * lost with its directory. A link is a change to its own directory alone. A failed directory sync
 * leaves the changes unsynced.
 *
 * <p>A mistake of the caller is an {@link AssertionError}: use after close, a misaligned direct
 * read, a write to a file opened for reading.
 *
 * <p>A loss of power keeps any subset of the unsynced sectors and directory operations. After a
 * file's sync has failed, its data stays readable and never becomes durable. An operation can take
 * effect and still report failure, or transfer less than was asked. Capacity and descriptors can be
 * limited.
 */
public final class SimulatedFileSystem implements FileSystem {
  private final Machine machine;

  public SimulatedFileSystem(long seed) {
    this(new Machine(new Tree(), Settings.DEFAULTS, seed));
  }

  private SimulatedFileSystem(Machine machine) {
    this.machine = machine;
  }

  @Override
  public String name() {
    return "simulated";
  }

  @Override
  public OpenFile open(Path file, Mode mode) throws IOException {
    return open(machine.tree, file, mode);
  }

  @Override
  public Directory openDirectory(Path directory) throws IOException {
    return machine.call(
        OPEN,
        directory,
        () -> {
          machine.requireDescriptor(directory);
          return new SimulatedDirectory(this, machine, directory);
        });
  }

  OpenFile open(Tree tree, Path file, Mode mode) throws IOException {
    boolean create = mode == Mode.CREATE;
    return machine.call(
        create ? CREATE : OPEN,
        file,
        () -> {
          machine.requireDescriptor(file);
          FileNode node = create ? tree.create(file, new FileNode()) : tree.file(file);
          return new SimulatedFile(machine, file, node, mode);
        });
  }

  @Override
  public ReadRing openRing() throws IOException {
    synchronized (machine) {
      machine.requireDescriptor(SimulatedRing.NAME);
      return machine.settings.hasRings() ? new SimulatedRing(machine) : null;
    }
  }

  @Override
  public ReadQueue openQueue() throws IOException {
    synchronized (machine) {
      machine.requireDescriptor(SimulatedRing.NAME);
      return machine.settings.hasRings() ? new SimulatedQueue(machine) : null;
    }
  }

  /** While it is cold, every read needs the device. Copies and crash images start warm. */
  public void setPageCacheCold(boolean isCold) {
    machine.isPageCacheCold = isCold;
  }

  @Override
  public Kind kind(Path path) throws IOException {
    return kindOf(machine.call(STAT, path, () -> machine.tree.find(path)));
  }

  static Kind kindOf(Node node) {
    return switch (node) {
      case null -> Kind.MISSING;
      case FileNode _ -> Kind.FILE;
      case DirectoryNode _ -> Kind.DIRECTORY;
    };
  }

  @Override
  public List<String> list(Path directory) throws IOException {
    return machine.call(LIST, directory, () -> findDirectory(directory).names());
  }

  @Override
  public void createDirectory(Path directory) throws IOException {
    machine.call(
        CREATE_DIRECTORY, directory, () -> machine.tree.create(directory, new DirectoryNode()));
  }

  @Override
  public void syncDirectory(Path directory) throws IOException {
    machine.run(SYNC_DIRECTORY, directory, 0, () -> findDirectory(directory).sync());
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    machine.run(RENAME, to, 0, () -> machine.tree.rename(from, to));
  }

  @Override
  public void link(Path existing, Path link) throws IOException {
    link(machine.tree, existing, machine.tree, link);
  }

  void link(Tree source, Path existing, Tree tree, Path link) throws IOException {
    machine.call(
        LINK,
        link,
        () -> {
          FileNode file = tree.linkable(source, existing, link);
          if (!machine.settings.canLink()) {
            throw Machine.failure(link, "Invalid cross-device link");
          }
          return tree.create(link, file);
        });
  }

  @Override
  public void delete(Path path) throws IOException {
    machine.run(DELETE, path, 0, () -> machine.tree.delete(path));
  }

  @Override
  public Closeable tryLock(Path file, boolean shared) throws IOException {
    return tryLock(machine.tree, file, shared);
  }

  Closeable tryLock(Tree tree, Path file, boolean shared) throws IOException {
    return machine.call(
        shared ? LOCK_SHARED : LOCK_EXCLUSIVE,
        file,
        () -> {
          machine.requireDescriptor(file);
          if (!shared && tree.find(file) == null) {
            tree.create(file, new FileNode());
          }
          return SimulatedLock.tryAcquire(machine, file, tree.file(file), shared);
        });
  }

  /**
   * An independent file system with what a power loss now would leave, while this one goes on. Each
   * call draws anew. Like a {@link #copy()}, it has the same limits, and no interceptor or handles.
   */
  public SimulatedFileSystem afterPowerLoss(Survival survival) {
    synchronized (machine) {
      return successor(machine.tree.afterPowerLoss(survival, machine.imageRandom));
    }
  }

  /** An independent file system with the same files, in which the unsynced stays unsynced. */
  public SimulatedFileSystem copy() {
    synchronized (machine) {
      return successor(machine.tree.copy());
    }
  }

  /** Halts this file system, and returns what the machine finds after a reboot. */
  public SimulatedFileSystem losePower(Survival survival) {
    halt();
    return afterPowerLoss(survival);
  }

  /** Halts this file system, and returns what the next process finds. */
  public SimulatedFileSystem killProcess() {
    halt();
    return copy();
  }

  /** Fails every later call with an {@code IOException}, except that handles can be closed. */
  public void halt() {
    machine.halted = true;
  }

  public Disk disk() {
    return new Disk(machine);
  }

  public void setInterceptor(Interceptor interceptor) {
    machine.interceptor = interceptor;
  }

  /** Limits the sum of file sizes. A write that crosses it is short, and the next one fails. */
  public void setCapacity(long bytes) {
    configure(settings -> settings.withCapacityBytes(bytes));
  }

  /**
   * Open files, directories, rings and locks each hold a descriptor. Listing or syncing a directory
   * needs one free.
   */
  public void setDescriptorLimit(int limit) {
    configure(settings -> settings.withDescriptorLimit(limit));
  }

  /** 512 at first. With 1, direct opens fall back to buffered reads. */
  public void setDirectAlignment(int alignment) {
    configure(settings -> settings.withDirectAlignment(alignment));
  }

  /** How likely a read or write is to move fewer bytes than it could; 0 at first. */
  public void setShortTransferChance(double chance) {
    configure(settings -> settings.withShortTransferChance(chance));
  }

  public void setMappingSupported(boolean supported) {
    configure(settings -> settings.withCanMap(supported));
  }

  public void setRingSupported(boolean supported) {
    configure(settings -> settings.withHasRings(supported));
  }

  /** With false, every link fails as one across devices does. */
  public void setLinksSupported(boolean supported) {
    configure(settings -> settings.withCanLink(supported));
  }

  /** With false, a lock on a directory excludes nobody, as on NFS or the portable file system. */
  public void setDirectoryLocksSupported(boolean supported) {
    machine.locksDirectories = supported;
  }

  /** With false, every file's link count is 0, as on Windows. */
  public void setLinkCountsSupported(boolean supported) {
    machine.countsLinks = supported;
  }

  /** The index that the next operation will have. */
  public long operationCount() {
    return machine.operationCount();
  }

  /** A hash of each operation's kind, path, range and outcome, in order. It ignores content. */
  public long traceDigest() {
    return machine.traceDigest();
  }

  /** Open files, without locks. */
  public int openDescriptors() {
    return machine.count(SimulatedFile.class);
  }

  public int openMappings() {
    return machine.count(SimulatedMapping.class);
  }

  public int heldLocks() {
    return machine.count(SimulatedLock.class);
  }

  /** Fails if a handle is open, or if any thread has misused one. */
  public void assertClean() {
    synchronized (machine) {
      assertThat(machine.misuses).as("misuses of the file system").isEmpty();
      assertThat(machine.handles).as("open handles").isEmpty();
    }
  }

  private DirectoryNode findDirectory(Path directory) throws IOException {
    machine.requireDescriptor(directory);
    return machine.tree.directory(directory);
  }

  private SimulatedFileSystem successor(Tree tree) {
    long seed = machine.imageRandom.nextLong();
    return new SimulatedFileSystem(new Machine(tree, machine.settings, seed));
  }

  private void configure(UnaryOperator<Settings> change) {
    synchronized (machine) {
      machine.settings = change.apply(machine.settings);
    }
  }
}
