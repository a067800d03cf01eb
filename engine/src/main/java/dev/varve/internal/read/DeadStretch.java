package dev.varve.internal.read;

import dev.varve.internal.entry.Gaps;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.stats.SlowCalls;
import org.jspecify.annotations.Nullable;

/**
 * Moves a scan over consecutive keys that have no value. It skips the known {@link Gaps}, and
 * records a long stretch as a new gap. That keeps a queue fast before compaction has removed its
 * tombstones. Reusable.
 *
 * <p>A transaction that has written uses two sets of gaps. The store's ignore its writes, and its
 * own are valid only for it.
 */
final class DeadStretch {
  /** After each so many keys, a known gap is looked for. */
  private static final int KEYS_BETWEEN_JUMPS = 4;

  /** After this many, the stretch is worth remembering. */
  private static final int KEYS_WORTH_A_GAP = 24;

  private final Scan scan;
  private final Sources sources;
  private final long sequence;
  private final long time;
  private final long epoch;
  private final @Nullable Workspace own;

  /** The key at which a gap was first looked for. */
  private final Key first = new Key();

  /** The key from which on the stretch is empty only for the transaction, once there is one. */
  private @Nullable Key endInStore;

  // What has been jumped, which may reach back before the first key.
  private @Nullable KeyRange jumpedInStore;
  private @Nullable KeyRange jumpedOwn;

  private long keys;
  private long keysInStore;
  private long startNanos;
  private boolean isLasting;

  DeadStretch(Scan scan, Sources sources, long epoch) {
    this.epoch = epoch;
    this.scan = scan;
    this.sources = sources;
    sequence = scan.point().sequence();
    time = scan.point().time();
    own = scan.pendingSequence() > 0 ? scan.workspace() : null;
  }

  void begin() {
    startNanos = SlowCalls.startPart();
    keys = 0;
    keysInStore = 0;
    isLasting = true;
    endInStore = null;
    jumpedInStore = null;
    jumpedOwn = null;
  }

  /**
   * Moves on from a key without a value, and returns whether there is another.
   *
   * @param staysDead false if a merger's null may turn into a value when an operand expires
   */
  boolean pass(boolean staysDead) {
    isLasting &= staysDead;
    if (++keys < KEYS_BETWEEN_JUMPS) {
      return sources.advance();
    }
    Key key = sources.merged.current().key();
    if (keys == KEYS_BETWEEN_JUMPS) {
      first.set(key);
    }
    boolean looks = keys % KEYS_BETWEEN_JUMPS == 0;
    KeyRange ownGap =
        looks && own != null ? own.gaps().around(key, scan.pendingSequence(), time) : null;
    if (endInStore == null) {
      keysInStore = keys;
      endInStore = ownGap != null || sources.hasOwnWrite() ? key.copy() : null;
    }
    if (ownGap != null) {
      jumpedOwn = span(jumpedOwn, ownGap);
      return sources.merged.advancePast(ownGap, 0);
    }
    KeyRange gap = looks ? scan.keyspace().gaps().around(key, sequence, time) : null;
    if (gap == null || !isInCurrentEpoch()) {
      return sources.advance();
    }
    jumpedInStore = endInStore == null ? span(jumpedInStore, gap) : jumpedInStore;
    return sources.advancePastStored(gap);
  }

  /** Ends at the key of a row, or with null at the end of the scan's range. */
  void end(@Nullable Key row, boolean forward) {
    scan.context().tables().counters().skippedKeys.add(keys);
    SlowCalls.blame(SlowCalls.Cause.DEAD_KEYS, startNanos, keys);
    if (keys < KEYS_WORTH_A_GAP || !isLasting) {
      return;
    }
    if (keysInStore >= KEYS_WORTH_A_GAP) {
      remember(span(jumpedInStore, upTo(endInStore != null ? endInStore : row, forward)));
    }
    if (own != null) {
      KeyRange empty = span(jumpedOwn, upTo(row, forward));
      own.gaps().found(empty, keys, scan.pendingSequence(), time, own.lastSequence());
    }
  }

  private KeyRange upTo(@Nullable Key end, boolean forward) {
    return forward
        ? new KeyRange(first.copy(), end != null ? end.copy() : scan.range().limit())
        : new KeyRange(end != null ? end.successor() : scan.range().start(), first.successor());
  }

  /** A gap is only a hint, so it is not worth waiting for the lock. */
  private void remember(KeyRange empty) {
    ReadContext context = scan.context();
    Gaps gaps = scan.keyspace().gaps();
    long passed = keysInStore;
    Runnable note =
        () -> {
          if (isInCurrentEpoch()) {
            gaps.found(empty, passed, sequence, time, context.views().current().sequence());
          }
        };
    // A read-only store makes no offer, which might be taken up in a later epoch.
    if (!context.writeLock().run(Patience.uninterruptible(0), note) && epoch == 0) {
      gaps.offer(empty, passed, sequence, time);
    }
  }

  /** The store's gaps are those of its current epoch. */
  private boolean isInCurrentEpoch() {
    return epoch == scan.context().views().current().epoch();
  }

  private static KeyRange span(@Nullable KeyRange known, KeyRange more) {
    return known == null ? more : known.span(more);
  }
}
