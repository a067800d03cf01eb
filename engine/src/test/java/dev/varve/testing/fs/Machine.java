package dev.varve.testing.fs;

import dev.varve.io.NoSpaceException;
import dev.varve.testing.fs.Interceptor.Outcome;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Pattern;

/**
 * The state behind one {@link SimulatedFileSystem}, guarded by this object's monitor, and the gate
 * through which every operation passes.
 */
final class Machine {
  private static final long DIGEST_MULTIPLIER = 0x9E3779B97F4A7C15L;

  /** The mark and the salt in a store's file names, which no seed decides. */
  private static final Pattern RANDOM_PART = Pattern.compile("(-[0-9a-f]{8,16})+(?=\\.[a-z]+$)");

  final Tree tree;
  final Set<Handle> handles = new LinkedHashSet<>();
  final List<String> misuses = new ArrayList<>();

  /** Seeds crash images apart from short transfers, so that taking one changes no trace. */
  final SplittableRandom imageRandom;

  private final SplittableRandom transferRandom;

  volatile Settings settings;
  volatile Interceptor interceptor = Interceptor.NONE;
  volatile boolean halted;
  volatile boolean isPageCacheCold;
  volatile boolean locksDirectories = true;
  volatile boolean countsLinks = true;
  private long operationCount;
  private long traceDigest;

  /** What an operation does. It runs with the monitor held. */
  interface Effect<T> {
    T apply() throws IOException;
  }

  /** An effect with no result. */
  interface Action {
    void run() throws IOException;
  }

  Machine(Tree tree, Settings settings, long seed) {
    this.tree = tree;
    this.settings = settings;
    imageRandom = new SplittableRandom(seed);
    transferRandom = imageRandom.split();
  }

  void run(Operation.Kind kind, Path path, long bytes, Action action) throws IOException {
    call(
        kind,
        path,
        0,
        bytes,
        () -> {
          action.run();
          return null;
        });
  }

  <T> T call(Operation.Kind kind, Path path, Effect<T> effect) throws IOException {
    return call(kind, path, 0, 0, effect);
  }

  <T> T call(Operation.Kind kind, Path path, long position, long bytes, Effect<T> effect)
      throws IOException {
    requireRunning(path);
    Operation operation = begin(kind, path, position, bytes);
    Outcome outcome = interceptor.intercept(operation);
    synchronized (this) {
      requireRunning(path);
      trace(outcome.name().hashCode());
      if (outcome == Outcome.PROCEED) {
        return effect.apply();
      }
      if (outcome == Outcome.FAIL_AFTER && effect.apply() instanceof Handle neverReturned) {
        handles.remove(neverReturned);
      }
    }
    throw outcome == Outcome.NO_SPACE
        ? new NoSpaceException(path)
        : failure(path, "Injected failure of " + kind + ", operation " + operation.index());
  }

  synchronized long operationCount() {
    return operationCount;
  }

  synchronized long traceDigest() {
    return traceDigest;
  }

  /** The length of a transfer: now and then shorter than asked, by whole units. */
  int shorten(int length, int unit) {
    if (length > unit && transferRandom.nextDouble() < settings.shortTransferChance()) {
      return unit * transferRandom.nextInt(1, length / unit);
    }
    return length;
  }

  /** The sizes of all files, with those that were deleted but are still open or mapped. */
  synchronized long usedBytes() {
    Set<FileNode> files = new HashSet<>();
    tree.forEachFile((_, file) -> files.add(file));
    handles.forEach(handle -> files.add(handle.node));
    return files.stream().mapToLong(FileNode::size).sum();
  }

  /** How large a file can become before the disk is full. */
  long sizeLimit(FileNode file) {
    long capacity = settings.capacityBytes();
    return capacity == Long.MAX_VALUE
        ? capacity
        : file.size() + Math.max(0, capacity - usedBytes());
  }

  synchronized int count(Class<? extends Handle> type) {
    return (int) handles.stream().filter(type::isInstance).count();
  }

  void requireDescriptor(Path path) throws IOException {
    int limit = settings.descriptorLimit();
    if (handles.size() >= limit && handles.size() - count(SimulatedMapping.class) >= limit) {
      throw failure(path, "Too many open files");
    }
  }

  /** Remembers the mistake too, since the thread that made it may swallow the error. */
  synchronized AssertionError misuse(String message) {
    misuses.add(message);
    return new AssertionError(message);
  }

  static IOException failure(Path path, String reason) {
    return new FileSystemException(path.toString(), null, reason);
  }

  private synchronized Operation begin(Operation.Kind kind, Path path, long position, long bytes) {
    trace(kind.name().hashCode());
    trace(RANDOM_PART.matcher(path.toString()).replaceAll("").hashCode());
    trace(position);
    trace(bytes);
    return new Operation(operationCount++, kind, path, position, bytes);
  }

  private void trace(long value) {
    traceDigest = Long.rotateLeft(traceDigest ^ value, 29) * DIGEST_MULTIPLIER;
  }

  private void requireRunning(Path path) throws IOException {
    if (halted) {
      throw failure(path, "The simulated process has ended");
    }
  }
}
