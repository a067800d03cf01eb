package dev.varve.internal.state;

import java.util.Arrays;

/**
 * The readers that a job must serve, as of its start. A reader that opens later needs only the
 * newest versions, and its time is late enough for all that the job drops as expired.
 *
 * <p>The readers' sequence numbers cut history into <em>stripes</em>. No reader can see an entry of
 * a stripe without also seeing the newer entries of that stripe.
 */
public final class Horizon {
  /** The stripe that every reader can see. */
  public static final int OLDEST_STRIPE = 0;

  private final long[] sequences;
  private final long time;
  private final long requestedTime;
  private final StoreTime storeTime;
  private final long corrections;

  Horizon(
      long[] ascendingSequences,
      long time,
      long requestedTime,
      StoreTime storeTime,
      long corrections) {
    this.sequences = ascendingSequences;
    this.time = time;
    this.requestedTime = requestedTime;
    this.storeTime = storeTime;
    this.corrections = corrections;
  }

  /** Whatever has expired by this time has expired for every reader, and by the trusted clock. */
  public long time() {
    return time;
  }

  /**
   * Like {@link #time}, but believes a jump of the clock while the application asks for compaction.
   */
  public long requestedTime() {
    return requestedTime;
  }

  /**
   * Must be asked before an expired entry is left out. It takes a lock, and a yes holds for all
   * earlier expiries too. The answer is no once the clock has been corrected.
   */
  public boolean permitReclaiming(long expiresAt) {
    return storeTime.permitReclaiming(expiresAt, corrections);
  }

  /** The last write that every reader sees. */
  public long seenByAll() {
    return endOf(OLDEST_STRIPE);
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
