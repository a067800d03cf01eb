package dev.varve.streams;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.View;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps keys that are too long for the engine, in order, as a trie of chunks in one keyspace.
 *
 * <pre>
 * branch | node: 32 bytes | a whole chunk | 0 |  no value
 * leaf   | node: 32 bytes | the last chunk |     the row's value
 * </pre>
 *
 * <p>The root's name is zeros, and any other node's is the SHA-256 of the branch that leads to it.
 * So a get is one lookup, and every call costs in proportion to the length of its key, however many
 * other keys begin as it does.
 */
final class LongKeys {
  static final int NODE_BYTES = 32;

  /** Well below the engine's limit, since a table's index holds whole entries. */
  static final int CHUNK_BYTES = 8 << 10;

  private static final int BRANCH_BYTES = NODE_BYTES + CHUNK_BYTES + 1;

  private LongKeys() {}

  static byte @Nullable [] get(View trie, byte[] key) {
    return trie.get(path(key).getLast());
  }

  /** The leaf comes last, so that no crash leaves one that a scan would miss. */
  static void put(Keyspace trie, byte[] key, byte[] value) {
    List<byte[]> path = path(key);
    for (byte[] branch : path.subList(0, path.size() - 1)) {
      if (!trie.contains(branch)) {
        trie.put(branch, new byte[0]);
      }
    }
    trie.put(path.getLast(), value);
  }

  /** Also deletes the branches that lead to nothing else. */
  static void delete(Keyspace trie, byte[] key) {
    for (byte[] entry : path(key).reversed()) {
      trie.delete(entry);
      try (Cursor siblings = trie.cursor(Range.prefix(Arrays.copyOf(entry, NODE_BYTES)))) {
        if (siblings.next()) {
          return;
        }
      }
    }
  }

  /** The entries from the root to a key: its branches, and then its leaf. */
  static List<byte[]> path(byte[] key) {
    List<byte[]> path = new ArrayList<>();
    byte[] node = new byte[NODE_BYTES];
    int at = 0;
    for (; key.length - at > CHUNK_BYTES; at += CHUNK_BYTES) {
      path.add(ByteBuffer.allocate(BRANCH_BYTES).put(node).put(key, at, CHUNK_BYTES).array());
      node = nodeBelow(path.getLast());
    }
    int rest = key.length - at;
    path.add(ByteBuffer.allocate(NODE_BYTES + rest).put(node).put(key, at, rest).array());
    return path;
  }

  static byte[] keyOf(List<byte[]> branches, byte[] leaf) {
    int rest = leaf.length - NODE_BYTES;
    ByteBuffer key = ByteBuffer.allocate(branches.size() * CHUNK_BYTES + rest);
    branches.forEach(branch -> key.put(branch, NODE_BYTES, CHUNK_BYTES));
    return key.put(leaf, NODE_BYTES, rest).array();
  }

  static boolean isBranch(byte[] entry) {
    return entry.length == BRANCH_BYTES;
  }

  static byte[] nodeBelow(byte[] branch) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(branch);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }
}
