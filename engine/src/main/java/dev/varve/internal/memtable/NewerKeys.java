package dev.varve.internal.memtable;

import dev.varve.internal.entry.Key;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys of a memtable that were written after a sequence number. It passes over the nodes
 * whose stamps rule that out, so its cost does not depend on how many older keys lie between.
 */
public final class NewerKeys {
  private enum Outcome {
    FOUND,
    NONE,
    /** The search goes on from the root, at the key that it has reached. */
    AGAIN
  }

  private NewerKeys() {}

  /** The first such key from {@code from} on, or null. Unpublished writes count too. */
  public static @Nullable Key first(EntryTree tree, Key from, long sequence) {
    Key key = from.copy();
    Outcome outcome;
    do {
      outcome = descend(tree, key, sequence);
    } while (outcome == Outcome.AGAIN);
    return outcome == Outcome.FOUND ? key : null;
  }

  /**
   * Advances the key past the nodes that hold nothing newer. Each address is validated before use.
   */
  private static Outcome descend(EntryTree tree, Key key, long sequence) {
    long node = tree.root();
    long version = tree.stableVersion(node);
    if (tree.root() != node) {
      return Outcome.AGAIN;
    }
    for (int height = Node.height(node); ; height--) {
      int found = Node.search(node, version, height, key);
      if (found == Node.STALE) {
        return Outcome.AGAIN;
      }
      int first = found >= 0 ? found : ~found - Math.min(height, 1);
      int index = firstNewerSlot(node, version, height, first, sequence);
      boolean isPast = index >= Node.count(node);
      long entry = isPast ? Node.highFence(node) : Node.entry(node, height, index);
      long child = isPast || height == 0 ? 0 : Node.child(node, index);
      if (!Node.isUnchanged(node, version)) {
        return Outcome.AGAIN;
      }
      if (isPast && entry == MemtableEntry.NONE) {
        return Outcome.NONE;
      }
      if (child == 0 || index > first) {
        MemtableEntry.readKey(entry, key);
      }
      if (child == 0) {
        return isPast ? Outcome.AGAIN : Outcome.FOUND;
      }
      long childVersion = tree.stableVersion(child);
      if (!Node.isUnchanged(node, version)) {
        return Outcome.AGAIN;
      }
      node = child;
      version = childVersion;
    }
  }

  /** It stops early if the node changes, which the caller then finds too. */
  private static int firstNewerSlot(long node, long version, int height, int from, long sequence) {
    int index = from;
    for (; index < Node.count(node); index++) {
      long target = height == 0 ? Node.entry(node, 0, index) : Node.child(node, index);
      if (!Node.isUnchanged(node, version)
          || (height == 0
              ? MemtableEntry.sequence(target) > sequence
              : Node.mayHoldNewer(target, height - 1, sequence))) {
        break;
      }
    }
    return index;
  }
}
