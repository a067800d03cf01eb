package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of the {@link Gaps}: a range in which nothing has been written since a sequence number, and
 * the parts of it that are known to be empty.
 *
 * @param proofs newest first
 */
record Gap(KeyRange watched, long watchedSince, List<Proof> proofs, Worth worth) {
  /** The proofs are thinned so that their ages about double with every second one. */
  private static final int MAX_PROOFS = 32;

  /** About what the objects of a gap, or those of a proof, take beside the bytes of a key. */
  private static final int OVERHEAD_BYTES = 128;

  /** A range that has held no row since a sequence number and a time. */
  record Proof(KeyRange range, long sequence, long now) {}

  /**
   * The work that a gap saves, shared by the pieces into which writes cut it. Each cut costs a
   * writer time. Once the cuts have cost about as much as a scan that finds the gap again, a write
   * drops its piece instead, so a range that is being refilled stops slowing its writers.
   */
  static final class Worth {
    private static final int MIN_CUTS = 2;
    private static final int KEYS_PER_CUT = 4;

    /** About how many dead keys scans have passed to find it. */
    final long keys;

    private long cuts;

    Worth(long keys) {
      this.keys = keys;
    }

    boolean takeCut() {
      return cuts++ < MIN_CUTS + keys / KEYS_PER_CUT;
    }
  }

  /** The proofs of some gaps within a range, beneath a newer one. */
  static List<Proof> proofsOf(Proof newest, List<Gap> gaps, KeyRange range) {
    List<Proof> proofs = new ArrayList<>();
    gaps.forEach(gap -> proofs.addAll(gap.clip(range)));
    proofs.sort(Comparator.comparingLong(proof -> -proof.sequence()));
    proofs.addFirst(newest);
    // Proofs from different gaps cover different keys, so none can be thinned out for another.
    return List.copyOf(
        gaps.size() > 1 ? proofs.subList(0, Math.min(proofs.size(), MAX_PROOFS)) : thin(proofs));
  }

  /** A range around a key that is empty for a reader, or null if none is known. */
  @Nullable KeyRange around(Key key, long sequence, long now) {
    for (int i = 0; i < proofs.size(); i++) {
      Proof proof = proofs.get(i);
      if (proof.sequence() <= sequence && proof.now() <= now && proof.range().contains(key)) {
        return proof.range();
      }
    }
    return null;
  }

  Gap within(KeyRange range) {
    return new Gap(watched.intersection(range), watchedSince, clip(range), worth);
  }

  long heapBytes() {
    long bytes = 2L * OVERHEAD_BYTES + lengthOf(watched.start()) + lengthOf(watched.limit());
    for (Proof proof : proofs) {
      // Proofs mostly share one bound with the gap.
      KeyRange range = proof.range();
      bytes += OVERHEAD_BYTES + Math.max(lengthOf(range.start()), lengthOf(range.limit()));
    }
    return bytes;
  }

  /** All open ranges share one long key as their limit. */
  @SuppressWarnings("ReferenceEquality")
  private static int lengthOf(Key bound) {
    return bound == Key.END ? 0 : bound.length();
  }

  private List<Proof> clip(KeyRange range) {
    List<Proof> parts = new ArrayList<>();
    for (Proof proof : proofs) {
      if (proof.range().overlaps(range)) {
        parts.add(new Proof(proof.range().intersection(range), proof.sequence(), proof.now()));
      }
    }
    return parts;
  }

  /** Thins the proofs, so that each reader still finds one at most twice as old as its snapshot. */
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
}
