package dev.varve.internal.table;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyIndex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The upper bounds of a table's partitions, in order. Short keys are kept whole, for a binary
 * search. Keys with long shared prefixes are kept as differences from their predecessor, to save
 * heap. The search is then linear, which costs little beside comparing such long keys.
 */
final class PartitionLimits {
  /** A limit as the length of what it shares with the one before, and the rest. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Delta(int shared, byte[] rest) {
    static Delta of(Key previous, Key key) {
      int shared = key.sharedPrefix(previous);
      return new Delta(shared, Arrays.copyOfRange(key.array(), shared, key.length()));
    }

    int length() {
      return shared + rest.length;
    }
  }

  /** They are kept whole unless they share more than this on average. */
  private static final int MAX_SHARED_BYTES = 128;

  /** What the objects of one partition take beside its key. */
  static final int OVERHEAD_BYTES = 160;

  private final @Nullable KeyIndex whole;
  private final List<Delta> deltas;
  private final long heapBytes;

  PartitionLimits(List<Delta> inOrder) {
    long sharedBytes = inOrder.stream().mapToLong(Delta::shared).sum();
    boolean staysWhole = sharedBytes <= (long) MAX_SHARED_BYTES * inOrder.size();
    whole = staysWhole ? new KeyIndex(expand(inOrder)) : null;
    deltas = staysWhole ? List.of() : List.copyOf(inOrder);
    heapBytes =
        inOrder.stream().mapToLong(it -> OVERHEAD_BYTES + it.rest().length).sum()
            + (staysWhole ? sharedBytes : 0);
  }

  Delta delta(int index) {
    return whole == null
        ? deltas.get(index)
        : Delta.of(index == 0 ? Key.START : whole.get(index - 1), whole.get(index));
  }

  long heapBytes() {
    return heapBytes;
  }

  /** The position of the first limit above a key; the size if there is none. */
  int firstAbove(Key key) {
    return whole != null ? whole.firstAbove(key) : scan(key);
  }

  private int scan(Key key) {
    int matched = 0; // The length of the prefix that the key shares with the previous limit.
    for (int i = 0; i < deltas.size(); i++) {
      int shared = deltas.get(i).shared();
      byte[] rest = deltas.get(i).rest();
      if (shared <= matched) {
        if (Arrays.compareUnsigned(rest, 0, rest.length, key.array(), shared, key.length()) > 0) {
          return i;
        }
        int differs = Arrays.mismatch(rest, 0, rest.length, key.array(), shared, key.length());
        matched = shared + (differs < 0 ? rest.length : differs);
      }
    }
    return deltas.size();
  }

  private static List<Key> expand(List<Delta> deltas) {
    List<Key> keys = new ArrayList<>();
    byte[] key = {};
    for (Delta delta : deltas) {
      key = Arrays.copyOf(key, delta.length());
      System.arraycopy(delta.rest(), 0, key, delta.shared(), delta.rest().length);
      keys.add(Key.of(key));
    }
    return keys;
  }
}
