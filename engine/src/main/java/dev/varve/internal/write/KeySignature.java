package dev.varve.internal.write;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.Footprint;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.KeyRanges;
import dev.varve.internal.entry.WriteBatch;

/**
 * A Bloom filter of one word. It lets a write pass the turn of another key in a few instructions,
 * which matters when hundreds of keys have turns.
 */
final class KeySignature {
  private static final int MAX_WRITES = 16;

  /** Every signature includes this. */
  private static final long[] ANY_KEY = {0};

  private KeySignature() {}

  static long of(Footprint keys) {
    long signature = 0;
    for (KeyRanges ranges : keys.byKeyspace().values()) {
      for (KeyRange range : ranges.inOrder()) {
        signature |= range.isOneKey() ? of(range.start()) : -1;
      }
    }
    return signature;
  }

  /** One for each write. */
  static long[] ofWrites(WriteBatch batch) {
    if (batch.count() > MAX_WRITES || batch.rangeDeletes() > 0) {
      return ANY_KEY;
    }
    long[] signatures = new long[batch.count()];
    BatchReader write = batch.reader();
    for (int i = 0; write.next(); i++) {
      signatures[i] = of(write.key());
    }
    return signatures;
  }

  static boolean mayIncludeAny(long signature, long[] writes) {
    for (long write : writes) {
      if ((signature & write) == write) {
        return true;
      }
    }
    return false;
  }

  private static long of(Key key) {
    long hash = KeyHash.of(key);
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12);
  }
}
