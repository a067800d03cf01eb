package dev.varve.internal.entry;

import static java.util.Objects.requireNonNull;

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
 * left.
 */
public final class Gaps {
  private static final int MAX_GAPS = 256;

  /** A gap that keeps being written to is forgotten, since each cut costs the writer. */
  private static final int MAX_CUTS = 2;

  /** A range that has held no row since a sequence number and a time. */
  private record Proof(KeyRange range, long sequence, long now) {}

  private record Gap(KeyRange watched, long watchedSince, @Nullable Proof proof, int cuts) {
    Gap within(KeyRange range) {
      Proof part =
          proof == null
              ? null
              : new Proof(proof.range().intersection(range), proof.sequence(), proof.now());
      return new Gap(
          watched.intersection(range),
          watchedSince,
          part == null || part.range().isEmpty() ? null : part,
          cuts + 1);
    }
  }

  /** Disjoint and in key order. */
  private volatile Gap[] gaps = {};

  /** A range around a key that is empty for a reader, or null if none is known. */
  public @Nullable KeyRange around(Key key, long sequence, long now) {
    Gap[] known = gaps;
    int index = firstEndingAfter(known, key);
    Proof proof = index < known.length ? known[index].proof() : null;
    boolean applies =
        proof != null
            && proof.sequence() <= sequence
            && proof.now() <= now
            && proof.range().contains(key);
    return applies ? requireNonNull(proof).range() : null;
  }

  /** Takes note of a range that a reader found empty. {@code lastSequence} is the store's. */
  public void found(KeyRange empty, long sequence, long now, long lastSequence) {
    Proof proof = sequence == lastSequence ? new Proof(empty, sequence, now) : null;
    List<Gap> kept = new ArrayList<>();
    for (Gap gap : gaps) {
      if (!gap.watched().overlaps(empty)) {
        kept.add(gap);
      } else if (gap.watchedSince() > sequence) {
        return; // A later reader knows better.
      } else if (proof == null) {
        proof = new Proof(empty.intersection(gap.watched()), sequence, now);
      }
    }
    kept.add(new Gap(empty, lastSequence, proof, 0));
    replace(kept);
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
