package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stretches of a keyspace that scans have found to hold no row, so that later ones can jump them
 * before compaction has removed the tombstones. Any thread reads; changes need the write lock.
 *
 * <p>A scan knows its stretch only as of its own sequence number. If there were writes since, the
 * stretch is merely <em>watched</em>: a write into it cuts it, and the next scan proves what is
 * left. A gap that grows keeps some of its earlier proofs, for the readers that are behind.
 */
public final class Gaps {
  private static final int MAX_GAPS = 256;

  /** Their ages about double with every second one. */
  private static final int MAX_PROOFS = 32;

  /** A gap that keeps being written to is forgotten, since each cut costs the writer. */
  private static final int MAX_CUTS = 2;

  /** A range that has held no row since a sequence number and a time. */
  private record Proof(KeyRange range, long sequence, long now) {}

  /** The proofs are newest first. */
  private record Gap(KeyRange watched, long watchedSince, List<Proof> proofs, int cuts) {
    Gap within(KeyRange range) {
      return new Gap(watched.intersection(range), watchedSince, clip(proofs, range), cuts + 1);
    }
  }

  /** Disjoint and in key order. */
  private volatile Gap[] gaps = {};

  /** What a reader has found that could not get the lock. */
  private volatile @Nullable Proof offered;

  /** A range around a key that is empty for a reader, or null if none is known. */
  public @Nullable KeyRange around(Key key, long sequence, long now) {
    Gap[] known = gaps;
    int index = firstEndingAfter(known, key);
    if (index < known.length && known[index].watched().contains(key)) {
      List<Proof> proofs = known[index].proofs();
      for (int i = 0; i < proofs.size(); i++) {
        Proof proof = proofs.get(i);
        if (proof.sequence() <= sequence && proof.now() <= now && proof.range().contains(key)) {
          return proof.range();
        }
      }
    }
    return null;
  }

  /** Takes note of a range that a reader found empty. {@code lastSequence} is the store's. */
  public void found(KeyRange empty, long sequence, long now, long lastSequence) {
    List<Proof> proofs = new ArrayList<>();
    List<Gap> kept = new ArrayList<>();
    for (Gap gap : gaps) {
      if (!gap.watched().overlaps(empty)) {
        kept.add(gap);
      } else if (gap.watchedSince() > sequence) {
        return; // A later reader knows better.
      } else if (proofs.isEmpty()) {
        proofs.add(new Proof(empty.intersection(gap.watched()), sequence, now));
        proofs.addAll(clip(gap.proofs(), empty));
      }
    }
    if (sequence == lastSequence) {
      proofs.addFirst(new Proof(empty, sequence, now));
    }
    kept.add(new Gap(empty, lastSequence, thin(proofs), 0));
    replace(kept);
  }

  /**
   * As {@link #found}, without the lock. The next writer takes note, unless another offer comes.
   */
  public void offer(KeyRange empty, long sequence, long now) {
    offered = new Proof(empty, sequence, now);
  }

  /** For a writer, before each write. */
  public void takeOffer(long lastSequence) {
    Proof proof = offered;
    if (proof != null) {
      offered = null;
      found(proof.range(), proof.sequence(), proof.now(), lastSequence);
    }
  }

  /** Must be called before a write that gives a key a value becomes visible. */
  public void written(Key key) {
    Gap[] known = gaps;
    int index = firstEndingAfter(known, key);
    if (index < known.length && known[index].watched().contains(key)) {
      List<Gap> kept = new ArrayList<>(List.of(known));
      Gap cut = kept.remove(index);
      if (cut.cuts() < MAX_CUTS) {
        kept.add(cut.within(new KeyRange(Key.START, key.copy())));
        kept.add(cut.within(new KeyRange(key.successor(), Key.END)));
      }
      replace(kept);
    }
  }

  public void clear() {
    gaps = new Gap[0];
  }

  private void replace(List<Gap> changed) {
    changed.removeIf(gap -> gap.watched().isEmpty());
    if (changed.size() > MAX_GAPS) {
      changed.remove(Collections.min(changed, Comparator.comparingLong(Gap::watchedSince)));
    }
    changed.sort(Comparator.comparing(gap -> gap.watched().start()));
    gaps = changed.toArray(new Gap[0]);
  }

  private static List<Proof> clip(List<Proof> proofs, KeyRange range) {
    List<Proof> parts = new ArrayList<>();
    for (Proof proof : proofs) {
      if (proof.range().overlaps(range)) {
        parts.add(new Proof(proof.range().intersection(range), proof.sequence(), proof.now()));
      }
    }
    return parts;
  }

  /** Leaves a reader a proof that is at most twice as far behind as itself. */
  private static List<Proof> thin(List<Proof> newestFirst) {
    List<Proof> kept = new ArrayList<>();
    for (int i = 0; i < newestFirst.size() && kept.size() < MAX_PROOFS; i++) {
      if (i == 0
          || i == newestFirst.size() - 1
          || kept.getLast().sequence() - newestFirst.get(i + 1).sequence()
              > kept.getFirst().sequence() - kept.getLast().sequence()) {
        kept.add(newestFirst.get(i));
      }
    }
    return kept;
  }

  private static int firstEndingAfter(Gap[] known, Key key) {
    int low = 0;
    int high = known.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (key.isBefore(known[middle].watched().limit())) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
