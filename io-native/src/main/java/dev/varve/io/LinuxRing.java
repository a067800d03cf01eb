package dev.varve.io;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rounds of concurrent reads through io_uring, allocating nothing. */
final class LinuxRing implements ReadRing {
  /**
   * Reads are submitted in groups of this size, so that the device works while the rest of a round
   * is prepared. Smaller groups would cost more CPU.
   */
  private static final int READS_PER_SUBMISSION = 4;

  private final RingQueues queues;
  private final List<ReadRequest> round = new ArrayList<>(DEPTH);

  private LinuxRing(RingQueues queues) {
    this.queues = queues;
  }

  /** Returns null if the kernel lacks io_uring, forbids it, or has no memory for it. */
  static @Nullable ReadRing tryOpen() throws IOException {
    RingQueues queues = RingQueues.tryOpen(DEPTH);
    return queues == null ? null : new LinuxRing(queues);
  }

  @Override
  public void add(ReadRequest request) throws IOException {
    queues.requireOpen();
    if (round.size() == DEPTH) {
      throw new IllegalStateException("A round takes at most " + DEPTH + " reads");
    }
    round.add(request);
    queues.offer(request, round.size() - 1);
    if (queues.waiting() == READS_PER_SUBMISSION) {
      queues.trySubmit(); // finish() submits what this leaves, and reports any failure.
    }
  }

  @Override
  public void finish() throws IOException {
    queues.requireOpen();
    try {
      // Not the size of the round: an Error may have come between adding a read and offering it.
      int count = queues.outstanding();
      while (queues.completed() < count && queues.submitAndWait(count)) {
        // A signal, or a read that is rejected outright, ends a wait early.
      }
    } finally {
      queues.settle();
      for (; queues.completed() > 0; queues.removeFirst()) {
        round.get(queues.firstTag()).complete(queues.firstBytesRead());
      }
      round.clear();
    }
  }

  @Override
  public void close() throws IOException {
    queues.close();
  }
}
