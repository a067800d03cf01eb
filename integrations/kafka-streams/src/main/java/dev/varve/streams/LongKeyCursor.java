package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks a trie of {@link LongKeys} in one direction, depth first, at one point in time. */
final class LongKeyCursor implements AutoCloseable {
  private final Cursor entries;
  private final boolean forward;

  /** Those that lead to the node that is being walked. */
  private final List<byte[]> branches = new ArrayList<>();

  private byte[] node = new byte[LongKeys.NODE_BYTES];

  LongKeyCursor(View trie, boolean forward) {
    entries = trie.cursor(Range.all());
    this.forward = forward;
  }

  /**
   * Moves to the first key at or after a bound or, going backward, to the last before it. Returns
   * that key, or null if there is none. A null bound is the end where the walk starts.
   */
  byte @Nullable [] seek(byte @Nullable [] bound) {
    branches.clear();
    if (bound == null) {
      node = new byte[LongKeys.NODE_BYTES];
      return nextLeaf(enterNode());
    }
    branches.addAll(LongKeys.path(bound));
    byte[] leaf = branches.removeLast();
    node = Arrays.copyOf(leaf, LongKeys.NODE_BYTES);
    return nextLeaf(forward ? entries.seek(leaf) : pass(leaf));
  }

  /** The next key in its direction, or null. */
  byte @Nullable [] next() {
    return nextLeaf(forward ? entries.next() : entries.previous());
  }

  byte[] value() {
    return entries.value();
  }

  @Override
  public void close() {
    entries.close();
  }

  private byte @Nullable [] nextLeaf(boolean startsOnEntry) {
    for (boolean isOnEntry = startsOnEntry; ; ) {
      byte[] entry = isOnEntry ? entries.key() : null;
      if (entry == null || !Arrays.equals(entry, 0, node.length, node, 0, node.length)) {
        if (branches.isEmpty()) {
          return null;
        }
        byte[] walked = branches.removeLast();
        node = Arrays.copyOf(walked, LongKeys.NODE_BYTES);
        isOnEntry = pass(walked);
      } else if (LongKeys.isBranch(entry)) {
        branches.add(entry);
        node = LongKeys.nodeBelow(entry);
        isOnEntry = enterNode();
      } else {
        return LongKeys.keyOf(branches, entry);
      }
    }
  }

  private boolean enterNode() {
    if (forward) {
      return entries.seek(node);
    }
    byte[] beyond = Span.startingWith(node).until();
    return pass(requireNonNull(beyond, "no hash is all ones"));
  }

  /** Moves to the first entry beyond this one, which need not exist. */
  private boolean pass(byte[] entry) {
    if (forward) {
      return entries.seek(Span.successor(entry));
    }
    return entries.seekFloor(entry) && (!Arrays.equals(entries.key(), entry) || entries.previous());
  }
}
