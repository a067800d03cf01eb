package dev.varve.internal.state;

import java.util.Arrays;

/**
 * The readers that a job must serve, frozen when it starts. Any later reader sees the newest
 * version of all the job's inputs, and a time no earlier than this one.
 *
 * <p>The readers cut history into <em>stripes</em>. None can tell two versions in one stripe apart.
 */
public final class Horizon {
  /** The stripe that every reader can see. */
  public static final int OLDEST_STRIPE = 0;

  private final long[] sequences;
  private final long time;

  Horizon(long[] ascendingSequences, long time) {
    this.sequences = ascendingSequences;
    this.time = time;
  }

  /** What has expired by this time has done so for every reader. */
  public long time() {
    return time;
  }

  public int stripeOf(long sequence) {
    int found = Arrays.binarySearch(sequences, sequence);
    return found >= 0 ? found : ~found;
  }

  /** The last sequence number of a stripe; negative for the one before the oldest. */
  public long endOf(int stripe) {
    return stripe < 0 ? -1 : stripe < sequences.length ? sequences[stripe] : Long.MAX_VALUE;
  }
}
