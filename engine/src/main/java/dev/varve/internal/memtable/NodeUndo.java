package dev.varve.internal.memtable;

import dev.varve.internal.scheduler.Waiting;
import dev.varve.io.Memory;

/**
 * Undoes a change to a memtable's nodes that an {@code Error} has cut short. The writer's stack may
 * be too full to do that, so the next thread to meet such a node does it. Each insert pays for a
 * copy of its leaf: about 400 bytes that the search has just brought into the CPU's cache.
 */
final class NodeUndo {
  private static final int MAX_NODES = 2;

  /** Set by the writer if it threw. The memtable then takes no more rows. */
  volatile boolean isDue;

  private final long[] nodes = new long[MAX_NODES];
  private final int[] lengths = new int[MAX_NODES];
  private final byte[] images = new byte[MAX_NODES * Node.MAX_BYTES];
  private int count;

  /** Starts a change of a node. Readers wait from here until {@link #commit}. */
  void begin(long node) {
    int length = Node.usedBytes(node) - Node.VERSION_BYTES;
    Memory.copy(node + Node.VERSION_BYTES, images, count * Node.MAX_BYTES, length);
    nodes[count] = node;
    lengths[count++] = length;
    Node.beginChange(node);
  }

  /** Ends the changes, the last first. */
  void commit() {
    for (int i = count - 1; i >= 0; i--) {
      Node.endChange(nodes[i]);
    }
    count = 0;
  }

  /** Waits out a change in progress, and returns the version to confirm later. */
  long stableVersion(long node) {
    for (int attempt = 0; ; attempt++) {
      long version = Node.version(node);
      if (!Node.isChanging(version)) {
        return version;
      }
      if (isDue) {
        rollBack();
      }
      Waiting.backOff(attempt);
    }
  }

  /** It can be repeated if it is cut short itself. */
  private synchronized void rollBack() {
    for (int i = 0; i < count; i++) {
      Node.beginChange(nodes[i]);
    }
    for (int i = 0; i < count; i++) {
      Memory.copy(images, i * Node.MAX_BYTES, nodes[i] + Node.VERSION_BYTES, lengths[i]);
    }
    commit();
  }
}
