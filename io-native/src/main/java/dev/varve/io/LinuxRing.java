package dev.varve.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Concurrent reads through io_uring, allocating nothing.
 *
 * <p>The ring has none of the flags that tie it to a thread or give it one. So the kernel takes
 * submissions only during {@code io_uring_enter}, and those that it has left can be withdrawn.
 */
final class LinuxRing implements ReadRing {
  /** What errors call a ring. */
  static final Path NAME = Path.of("io_uring");

  private static final int ENTER_GETEVENTS = 1;

  /** So the device works while the rest of a round is prepared. Fewer would cost more CPU. */
  private static final int READS_PER_SUBMISSION = 4;

  private final Descriptor descriptor;
  private final RingQueues queues;
  private final List<ReadRequest> round = new ArrayList<>(DEPTH);

  private LinuxRing(Descriptor descriptor, RingQueues queues) {
    this.descriptor = descriptor;
    this.queues = queues;
  }

  /** Returns null if the kernel lacks io_uring, forbids it, or has no memory for it. */
  static @Nullable ReadRing tryOpen() throws IOException {
    RingParameters parameters = new RingParameters();
    long result = parameters.setUp(DEPTH);
    if (result < 0 && result != -Errno.EMFILE && result != -Errno.ENFILE) {
      return null;
    }
    Descriptor descriptor = new Descriptor(NAME, result);
    RingQueues queues = null;
    try {
      queues = parameters.canRead() ? RingQueues.tryMap(descriptor, parameters) : null;
    } finally {
      if (queues == null) {
        descriptor.close();
      }
    }
    return queues == null ? null : new LinuxRing(descriptor, queues);
  }

  @Override
  public void add(ReadRequest request) throws IOException {
    int ring = descriptor.number(); // It fails once the queues are unmapped.
    int file = ((LinuxFile) request.file()).descriptorNumber();
    if (round.size() == DEPTH) {
      throw new IllegalStateException("A round takes at most " + DEPTH + " reads");
    }
    round.add(request);
    queues.offer(file, request, round.size() - 1);
    if (queues.waiting() == READS_PER_SUBMISSION) {
      // Whatever this leaves waiting is submitted again by finish, which reports the failure.
      Syscall.IO_URING_ENTER.callIdempotent(ring, READS_PER_SUBMISSION, 0, 0);
    }
  }

  @Override
  public void finish() throws IOException {
    int ring = descriptor.number();
    try {
      // Not the size of the round: an Error may have come between adding a read and offering it.
      submitAndWait(ring, queues.outstanding());
    } finally {
      settle();
      queues.collect(round);
      round.clear();
    }
  }

  @Override
  public void close() throws IOException {
    if (descriptor.isOpen()) {
      try (descriptor) {
        settle();
        queues.unmap();
      }
    }
  }

  /** A signal, or a read that is rejected outright, ends a call early and without an error. */
  private void submitAndWait(int ring, int count) throws IOException {
    while (queues.completed() < count) {
      long result =
          Syscall.IO_URING_ENTER.callIdempotent(ring, queues.waiting(), count, ENTER_GETEVENTS);
      if (result == -Errno.EAGAIN) {
        return; // The kernel is short of memory just now.
      }
      descriptor.check(result);
    }
  }

  /**
   * Leaves nothing in flight after a failure. Closing the ring would not wait for the device, but
   * completions arrive without any further system call.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  private void settle() {
    queues.withdrawWaiting();
    while (queues.inFlight() > 0) {
      Thread.yield();
    }
  }
}
