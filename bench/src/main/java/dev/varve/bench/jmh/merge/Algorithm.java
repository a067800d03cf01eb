package dev.varve.bench.jmh.merge;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.MergingCursor;
import java.util.List;

/** The ways to find the run with the least key. */
public enum Algorithm {
  /** Looks at every run for every row, as LevelDB does. */
  LINEAR,
  /** A binary heap. */
  HEAP,
  /** A heap that remembers which child of its root is the lesser, as RocksDB's does. */
  HEAP_ROOT_MEMO,
  /** A heap that remembers the lesser of every pair of siblings. */
  HEAP_FULL_MEMO,
  /**
   * The engine's {@link MergingCursor}, which keeps the runs in a sorted array. A step takes one
   * comparison while the leading run stays ahead, and one more for each run that it falls behind.
   */
  VARVE;

  Merge merge(List<? extends EntryCursor> newestFirst) {
    return switch (this) {
      case LINEAR -> new LinearMerge(newestFirst);
      case HEAP -> new HeapMerge(newestFirst, 0);
      case HEAP_ROOT_MEMO -> new HeapMerge(newestFirst, 1);
      case HEAP_FULL_MEMO -> new HeapMerge(newestFirst, newestFirst.size());
      case VARVE -> new EngineMerge(new MergingCursor(newestFirst));
    };
  }

  private record EngineMerge(MergingCursor cursor) implements Merge {
    @Override
    public boolean seek(Key target) {
      return cursor.seek(target);
    }

    @Override
    public boolean next() {
      return cursor.advance();
    }

    @Override
    public Key key() {
      return cursor.current().key();
    }
  }
}
