package dev.varve.internal.state;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Caches the values that reads have merged from many operands, so that the next read merges only
 * the newer operands. One cache serves all stores of a budget, on a bounded share of the heap.
 *
 * <p>A key can have several folds, since its readers are at different sequence numbers. A new fold
 * replaces the one that it was built on, unless that one covers {@link #MILESTONE_OPERANDS}
 * operands. So a reader that is somewhat behind finds a fold near its own position. Nothing here
 * takes a lock, and a lost update costs only time.
 */
public final class FoldCache {
  /** A fold that has cost so many operands is worth keeping for older readers. */
  public static final int MILESTONE_OPERANDS = 1024;

  private static final int FOLDS_PER_KEY = 32;

  /** So many more for each open snapshot, transaction and cursor: its own, and one near it. */
  private static final int FOLDS_PER_READER = 2;

  private static final long MAX_BYTES = 64 << 20;
  private static final int HEAP_DIVISOR = 32;

  /** About what the objects of a key, and those of a fold, take. */
  private static final int OVERHEAD_BYTES = 160;

  /** A fold, and the operand that it ends with. */
  public static final class Kept {
    public final Fold fold;
    public final long sequence;

    /** How many operands lie between it and the next fold beneath. */
    private final long operands;

    /**
     * The fold is worth keeping until its key's count of folded operands reaches this. Rebuilding
     * it then costs no more than the work done for the key since its last use.
     */
    private long keptUntil;

    private Kept(Fold fold, long sequence, long operands) {
      this.fold = fold;
      this.sequence = sequence;
      this.operands = operands;
    }
  }

  private record Name(long history, Key key) {}

  private static final class Folds {
    final List<Kept> newestFirst;
    final long operandsFolded;
    final long lastCost;
    final long bytes;
    boolean isUsed = true;

    Folds(List<Kept> newestFirst, long operandsFolded, long lastCost, long bytes) {
      this.newestFirst = newestFirst;
      this.operandsFolded = operandsFolded;
      this.lastCost = lastCost;
      this.bytes = bytes;
    }
  }

  private final ConcurrentHashMap<Name, Folds> byKey = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();
  private final long limitBytes;

  public FoldCache(long heapBytes) {
    limitBytes = Math.min(MAX_BYTES, heapBytes / HEAP_DIVISOR);
  }

  /** A longer value is not kept. */
  public int maxValueBytes() {
    return (int) (limitBytes / 8);
  }

  /**
   * The newest fold of a key up to a sequence number, or null.
   *
   * @param history names the writes that the sequence numbers count
   */
  public @Nullable Kept floor(long history, Key key, long sequence, Predicate<Fold> applies) {
    Folds folds = byKey.get(new Name(history, key));
    if (folds == null) {
      return null;
    }
    for (int i = firstUpTo(folds.newestFirst, sequence); i < folds.newestFirst.size(); i++) {
      Kept kept = folds.newestFirst.get(i);
      if (applies.test(kept.fold)) {
        long until = folds.operandsFolded + kept.operands;
        // Write only on a change, since readers share these cache lines.
        if (kept.keptUntil != until || !folds.isUsed) {
          kept.keptUntil = until;
          folds.isUsed = true;
        }
        return kept;
      }
    }
    return null;
  }

  /**
   * Keeps a fold that was made of so many operands, on top of {@code base} if that is given.
   *
   * @param readers how many read points are open in its store
   */
  public void add(
      long history,
      Key key,
      long sequence,
      Fold fold,
      long operands,
      @Nullable Kept base,
      int readers) {
    if (fold.length() > maxValueBytes()) {
      return;
    }
    Name name = new Name(history, key.copy());
    Folds old = byKey.get(name);
    boolean replacesBase = base != null && base.operands < MILESTONE_OPERANDS;
    Kept added =
        new Kept(fold, sequence, operands + (replacesBase ? requireNonNull(base).operands : 0));
    long operandsFolded = operands + (old == null ? 0 : old.operandsFolded);
    added.keptUntil = operandsFolded + added.operands;
    List<Kept> folds = new ArrayList<>(old == null ? List.of() : old.newestFirst);
    long keyBytes = (long) OVERHEAD_BYTES + key.length();
    long others = (old == null ? 0 : old.bytes - keyBytes) - removeAt(folds, sequence);
    others -= replacesBase ? removeAt(folds, requireNonNull(base).sequence) : 0;
    while (folds.size() >= FOLDS_PER_KEY + (long) FOLDS_PER_READER * readers
        || others > maxValueBytes()) {
      Kept cheapest = Collections.min(folds, Comparator.comparingLong(it -> it.keptUntil));
      others -= removeAt(folds, cheapest.sequence);
    }
    folds.add(firstUpTo(folds, sequence), added);
    long size = others + keyBytes + OVERHEAD_BYTES + fold.length();
    Folds replaced = byKey.put(name, new Folds(folds, operandsFolded, operands, size));
    if (bytes.addAndGet(size - (replaced == null ? 0 : replaced.bytes)) > limitBytes) {
      shrink();
    }
  }

  public void forget(long history, Key key) {
    remove(new Name(history, key));
  }

  /** How many new operands make another fold of a key worth its cost; 0 if the key has no fold. */
  public long operandsWorthAFold(long history, Key key) {
    Folds folds = byKey.get(new Name(history, key));
    return folds == null
        ? 0
        : Math.max(folds.lastCost / 4, folds.newestFirst.getFirst().fold.length() / 32) + 1;
  }

  /** Frees a quarter at least: first what has not been used of late, then what has cost least. */
  private void shrink() {
    for (Map.Entry<Name, Folds> entry : byKey.entrySet()) {
      if (!entry.getValue().isUsed) {
        remove(entry.getKey());
      }
      entry.getValue().isUsed = false;
    }
    for (long cost = 64; cost > 0 && bytes.get() > limitBytes / 4 * 3; cost *= 16) {
      for (Map.Entry<Name, Folds> entry : byKey.entrySet()) {
        if (entry.getValue().operandsFolded <= cost && bytes.get() > limitBytes / 4 * 3) {
          remove(entry.getKey());
        }
      }
    }
  }

  /** Returns the bytes that this frees. */
  private static long removeAt(List<Kept> newestFirst, long sequence) {
    int index = firstUpTo(newestFirst, sequence);
    return index < newestFirst.size() && newestFirst.get(index).sequence == sequence
        ? OVERHEAD_BYTES + newestFirst.remove(index).fold.length()
        : 0;
  }

  private static int firstUpTo(List<Kept> newestFirst, long sequence) {
    int low = 0;
    int high = newestFirst.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (newestFirst.get(middle).sequence <= sequence) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private void remove(Name name) {
    Folds gone = byKey.remove(name);
    bytes.addAndGet(gone == null ? 0 : -gone.bytes);
  }
}
