package dev.varve.internal.read;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.Operands;
import dev.varve.internal.state.Fold;
import dev.varve.internal.state.FoldCache;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.stats.SlowCalls;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operands that one read has met for one key, in the store or among a transaction's writes. The
 * search stops at a cached fold from an earlier read, and the result is cached for the next.
 */
final class Pile {
  /** Keeping a fold costs about as much as merging this many operands again. */
  private static final int OPERANDS_WORTH_KEEPING = 8;

  /** A value below this fraction of the heap is not reported as too large when the heap is full. */
  private static final int LARGE_DIVISOR = 64;

  final long history;

  /** The pile that lies on this one. */
  final @Nullable Pile newer;

  private final ReadContext context;
  private final long now;
  private final int maxValueBytes;
  private final Operands live = new Operands();
  private final long startNanos = SlowCalls.startPart();

  /**
   * A cached fold that the search may reach. It may not, if compaction has merged its operand away.
   */
  private FoldCache.@Nullable Kept expected;

  private FoldCache.@Nullable Kept reached;
  private long newestSequence;

  /** The length of the value so far, during a merge. */
  private int held;

  /** Expired ones count too, since passing them takes time. */
  private long count;

  private long earliestExpiry = Expiry.NEVER;
  private long latestExpired = Long.MIN_VALUE;

  Pile(ReadContext context, long history, long now, int maxValueBytes, @Nullable Pile newer) {
    this.context = context;
    this.history = history;
    this.now = now;
    this.maxValueBytes = maxValueBytes;
    this.newer = newer;
  }

  /** Takes the next older operand. Returns false if a fold stands for it and all beneath. */
  boolean add(Key key, Entry operand) {
    long sequence = operand.sequence();
    if (count == 0 || (expected != null && expected.sequence > sequence)) {
      expected = context.folds().floor(history, key, sequence, this::applies);
    }
    if (expected != null && expected.sequence == sequence) {
      reached = expected;
      earliestExpiry = Math.min(earliestExpiry, reached.fold.earliestExpiry());
      return false;
    }
    newestSequence = count++ == 0 ? sequence : newestSequence;
    if (operand.expiresAt() <= now) {
      latestExpired = Math.max(latestExpired, operand.expiresAt());
    } else {
      earliestExpiry = Math.min(earliestExpiry, operand.expiresAt());
      live.add(operand);
    }
    return true;
  }

  long earliestExpiry() {
    return earliestExpiry;
  }

  /** What the oldest pile lies on: the fold that it has reached, or else a live put or nothing. */
  Fold beneath(LiveKeyspace keyspace, Key key, @Nullable Entry put, long expiredPut) {
    if (reached != null) {
      return reached.fold;
    }
    if (put == null) {
      return new Fold(null, Long.MIN_VALUE, true, expiredPut, Expiry.NEVER);
    }
    requireFit(put.valueLength() <= maxValueBytes, keyspace, key);
    return new Fold(put.copyValue(), put.expiresAt(), true, Long.MIN_VALUE, put.expiresAt());
  }

  /** A large value that finds the heap too full fails as one above the limit does. */
  Fold foldInto(Fold base, LiveKeyspace keyspace, Key key, Operands.Source source) {
    held = base.length();
    try {
      Fold fold = merge(base, keyspace, key, source);
      SlowCalls.blame(SlowCalls.Cause.OPERANDS, startNanos, count);
      return fold;
    } catch (OutOfMemoryError | StoreException e) {
      long bytes = keyspace.concatenates() ? base.length() + live.valueBytes() : held;
      Throwable cause = e instanceof StoreException ? e.getCause() : e;
      if (cause instanceof OutOfMemoryError full && bytes > Limits.HEAP_BYTES / LARGE_DIVISOR) {
        throw keyspace.tooLarge(key, full);
      }
      throw e;
    }
  }

  /**
   * Merges in the same stages as compaction. Compaction drops leading entries that expire together
   * and merge to nothing, so they must not count toward the row's expiry here either.
   */
  private Fold merge(Fold base, LiveKeyspace keyspace, Key key, Operands.Source source) {
    requireFit(
        base.length() + live.valueBytes() <= maxValueBytes || !keyspace.concatenates(),
        keyspace,
        key);
    // A merger may change its arguments and keep its result, so it shares none with the cache.
    boolean mayBeCached = !live.isEmpty() && base.length() <= context.folds().maxValueBytes();
    byte[] value = mayBeCached ? copyOf(base.value()) : base.value();
    long expiresAt = base.expiresAt();
    boolean isUniform = base.isUniform();
    for (Operands.Walk walk = live.oldestFirst(source); walk.hasNext(); ) {
      requireFit(!walk.nextExceeds(maxValueBytes), keyspace, key);
      for (List<HeapEntry> left = walk.next(value == null ? 0 : value.length); !left.isEmpty(); ) {
        long first = left.getFirst().expiresAt();
        isUniform &= value == null || expiresAt == first;
        List<HeapEntry> stage =
            isUniform ? left.subList(0, HeapEntry.countExpiringTogether(left)) : left;
        expiresAt = isUniform ? first : Math.max(expiresAt, lastExpiry(stage));
        value = keyspace.merge(key, value, HeapEntry.valuesOf(stage));
        requireFit(value == null || value.length <= maxValueBytes, keyspace, key);
        held = value == null ? 0 : value.length;
        left = left.subList(stage.size(), left.size());
      }
    }
    boolean isKept =
        count >= OPERANDS_WORTH_KEEPING
            && (value == null || value.length <= context.folds().maxValueBytes());
    Fold fold =
        new Fold(
            isKept ? copyOf(value) : value,
            expiresAt,
            isUniform,
            Math.max(latestExpired, base.latestExpired()),
            Math.min(earliestExpiry, base.earliestExpiry()));
    if (isKept) {
      int readers = context.snapshots().size();
      context.folds().add(history, key, newestSequence, fold, count, reached, readers);
    }
    return fold;
  }

  /** After the clock was set back, a fold must not show what compaction has removed. */
  private boolean applies(Fold fold) {
    return fold.latestExpired() <= now
        && now < fold.earliestExpiry()
        && !context.time().mayHaveReclaimed(fold.earliestExpiry());
  }

  private void requireFit(boolean fits, LiveKeyspace keyspace, Key key) {
    if (!fits) {
      throw keyspace.tooLarge(key, null);
    }
  }

  private static long lastExpiry(List<HeapEntry> operands) {
    return operands.stream().mapToLong(Entry::expiresAt).max().orElseThrow();
  }

  private static byte @Nullable [] copyOf(byte @Nullable [] value) {
    return value == null ? null : value.clone();
  }
}
