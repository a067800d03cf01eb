package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks a trie of {@link LongKeys} within a span and in one direction, depth first, at one point in
 * time.
 */
final class LongKeyCursor implements AutoCloseable {
  private final Cursor entries;
  private final Span span;
  private final boolean forward;

  /** Those that lead to the node that is being walked. */
  private final List<byte[]> branches = new ArrayList<>();

  private byte[] node = new byte[LongKeys.NODE_BYTES];

  LongKeyCursor(View trie, Span span, boolean forward) {
    this.span = span;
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
      } else if (branches.isEmpty() && isBeyondSpan(entry)) {
        return null;
      } else if (LongKeys.isBranch(entry)) {
        branches.add(entry);
        node = LongKeys.nodeBelow(entry);
        isOnEntry = enterNode();
      } else {
        byte[] key = LongKeys.keyOf(branches, entry);
        return span.contains(key) ? key : null;
      }
    }
  }

  /** Judges by a key's first chunk, so that a scan of short keys need not read a long one whole. */
  private boolean isBeyondSpan(byte[] rootBranch) {
    byte[] end = forward ? span.until() : span.from();
    if (end == null) {
      return false;
    }
    int chunkEnd = LongKeys.NODE_BYTES + LongKeys.CHUNK_BYTES;
    int side =
        Arrays.compareUnsigned(
            rootBranch,
            LongKeys.NODE_BYTES,
            chunkEnd,
            end,
            0,
            Math.min(end.length, LongKeys.CHUNK_BYTES));
    return forward ? side > 0 : side < 0;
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
