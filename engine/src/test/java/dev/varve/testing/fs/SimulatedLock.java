package dev.varve.testing.fs;

import java.nio.file.Path;

/** A lock on a file. Like a real one it follows the file and not its name. */
final class SimulatedLock extends Handle {
  private final boolean shared;

  private SimulatedLock(Machine machine, Path path, FileNode node, boolean shared) {
    super(machine, path, node);
    this.shared = shared;
  }

  /** Returns null if a conflicting lock is held. */
  static SimulatedLock tryAcquire(Machine machine, Path path, FileNode node, boolean shared) {
    for (Handle handle : machine.handles) {
      if (handle instanceof SimulatedLock held
          && held.node.equals(node)
          && !(shared && held.shared)) {
        return null;
      }
    }
    return new SimulatedLock(machine, path, node, shared);
  }
}
