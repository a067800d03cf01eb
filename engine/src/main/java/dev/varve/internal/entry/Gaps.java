package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Key ranges in which scans have found no row, so that later scans can skip them before compaction
 * has removed the tombstones. Any thread may read; changes need the write lock.
 *
 * <p>A scan knows that a range is empty only as of its own sequence number. If there have been
 * writes since, the range is merely <em>watched</em>: a write into it cuts it in two, and the next
 * scan proves that the rest is empty. A gap that grows keeps some of its earlier proofs, for
 * readers with older snapshots.
 */
public final class Gaps {
  private record Offer(KeyRange empty, long keys, long sequence, long now) {}

  private final GapShare share;
  private volatile @Nullable GapTree tree;

  /** What a reader has found that could not get the lock. */
  private volatile @Nullable Offer offered;

  private long seed;

  public Gaps(GapShare share) {
    this.share = share;
  }

  /** A range around a key that is empty for a reader, or null if none is known. */
  public @Nullable KeyRange around(Key key, long sequence, long now) {
    Gap gap = GapTree.find(tree, key);
    return gap == null ? null : gap.around(key, sequence, now);
  }

  /**
   * Takes note of a range that a reader found empty by passing so many keys. {@code lastSequence}
   * is the store's.
   */
  public void found(KeyRange empty, long keys, long sequence, long now, long lastSequence) {
    if (empty.isEmpty()) {
      return;
    }
    List<Gap> met = new ArrayList<>();
    GapTree.collect(tree, empty, met);
    long jumpedKeys = 0;
    for (Gap gap : met) {
      if (gap.watchedSince() > sequence) {
        return; // A later reader has already recorded something newer.
      }
      jumpedKeys = Math.max(jumpedKeys, gap.worth().keys);
    }
    Gap.Worth worth = new Gap.Worth(jumpedKeys + keys);
    if (sequence == lastSequence) {
      List<Gap.Proof> proofs = Gap.proofsOf(new Gap.Proof(empty, sequence, now), met, empty);
      replace(empty, List.of(new Gap(empty, lastSequence, proofs, worth)));
    } else if (met.isEmpty()) {
      replace(empty, List.of(new Gap(empty, lastSequence, List.of(), worth)));
    } else {
      replace(empty, widen(met, new Gap.Proof(empty, sequence, now), lastSequence, worth));
    }
  }

  /**
   * As {@link #found}, without the lock. The next writer takes note, unless another offer comes.
   */
  public void offer(KeyRange empty, long keys, long sequence, long now) {
    offered = new Offer(empty, keys, sequence, now);
  }

  /** For a writer, before each write. */
  public void takeOffer(long lastSequence) {
    Offer offer = offered;
    if (offer != null) {
      offered = null;
      found(offer.empty(), offer.keys(), offer.sequence(), offer.now(), lastSequence);
    }
  }

  /** Must be called before a write that gives a key a value becomes visible. */
  public void written(Key key) {
    Gap cut = GapTree.find(tree, key);
    if (cut != null) {
      replace(
          cut.watched(),
          cut.worth().takeCut()
              ? List.of(
                  cut.within(new KeyRange(Key.START, key.copy())),
                  cut.within(new KeyRange(key.successor(), Key.END)))
              : List.of());
    }
  }

  public void clear() {
    tree = null;
  }

  long heapBytes() {
    return GapTree.heapBytes(tree);
  }

  /**
   * Forgets a random gap. With queues that are served in turn, the oldest would be the next one
   * needed.
   */
  void forgetOne() {
    GapTree known = tree;
    tree = known == null ? null : known.withoutAny(seed++);
  }

  private void replace(KeyRange range, List<Gap> gaps) {
    tree = GapTree.replace(tree, range, gaps, seed);
    seed += gaps.size();
    share.fit(this);
  }

  /**
   * Records what a reader with an older snapshot has found. It proves only the ranges that were
   * already watched. Gaps that touch are joined, and each is widened to watch the keys up to the
   * next, so that the next scan can join them all.
   */
  private static List<Gap> widen(
      List<Gap> met, Gap.Proof seen, long lastSequence, Gap.Worth worth) {
    List<Gap> widened = new ArrayList<>();
    Key start = seen.range().start();
    for (int first = 0, end = 1; first < met.size(); end++) {
      KeyRange last = met.get(end - 1).watched();
      Key limit = end < met.size() ? met.get(end).watched().start() : seen.range().limit();
      if (end == met.size() || last.limit().isBefore(limit)) {
        KeyRange watched = new KeyRange(start, limit);
        KeyRange proved = met.get(first).watched().span(last).intersection(watched);
        Gap.Proof proof = new Gap.Proof(proved, seen.sequence(), seen.now());
        List<Gap.Proof> proofs = Gap.proofsOf(proof, met.subList(first, end), watched);
        widened.add(new Gap(watched, lastSequence, proofs, worth));
        start = limit;
        first = end;
      }
    }
    return widened;
  }
}
