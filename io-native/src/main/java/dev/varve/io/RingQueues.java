package dev.varve.io;

import static dev.varve.io.LinuxAbi.MAP_SHARED;
import static dev.varve.io.LinuxAbi.PROT_READ;
import static dev.varve.io.LinuxAbi.PROT_WRITE;

import dev.varve.io.RingParameters.Field;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The two queues that an io_uring shares with the kernel. Each has a head and a tail that only
 * count up, and may wrap. Every submission that the kernel takes yields one completion.
 */
final class RingQueues {
  private static final long RINGS_MAP_OFFSET = 0;
  private static final long SUBMISSIONS_MAP_OFFSET = 0x10000000;

  // struct io_uring_sqe. The kernel hands it out zeroed, and the other fields stay so.
  private static final int SUBMISSION_BYTES = 64;
  private static final int OPCODE = 0;
  private static final int DESCRIPTOR = 4;
  private static final int POSITION = 8;
  private static final int ADDRESS = 16;
  private static final int LENGTH = 24;
  private static final int SUBMITTED_TAG = 32;
  private static final byte OP_READ = 22;

  // struct io_uring_cqe
  private static final int COMPLETION_BYTES = 16;
  private static final int COMPLETED_TAG = 0;
  private static final int RESULT = 8;

  private final long rings;
  private final long ringsBytes;
  private final long submissions;
  private final int submissionEntries;
  private final long submissionHead;
  private final long submissionTail;
  private final long completions;
  private final int completionEntries;
  private final long completionHead;
  private final long completionTail;

  private RingQueues(RingParameters layout, long rings, long submissions) {
    this.rings = rings;
    this.submissions = submissions;
    ringsBytes = ringsBytes(layout);
    submissionEntries = layout.get(Field.SUBMISSION_ENTRIES);
    submissionHead = rings + layout.get(Field.SUBMISSION_HEAD);
    submissionTail = rings + layout.get(Field.SUBMISSION_TAIL);
    completions = rings + layout.get(Field.COMPLETIONS);
    completionEntries = layout.get(Field.COMPLETION_ENTRIES);
    completionHead = rings + layout.get(Field.COMPLETION_HEAD);
    completionTail = rings + layout.get(Field.COMPLETION_TAIL);
    // The queue holds numbers of submissions. Here each place always names its own.
    long order = rings + layout.get(Field.SUBMISSION_ORDER);
    for (int place = 0; place < submissionEntries; place++) {
      Memory.putInt(order + (long) place * Integer.BYTES, place);
    }
  }

  /** Returns null if the kernel refuses. */
  static @Nullable RingQueues tryMap(Descriptor ring, RingParameters layout) throws IOException {
    long rings = map(ring, RINGS_MAP_OFFSET, ringsBytes(layout));
    if (rings < 0) {
      return null;
    }
    long bytes = (long) layout.get(Field.SUBMISSION_ENTRIES) * SUBMISSION_BYTES;
    long submissions = map(ring, SUBMISSIONS_MAP_OFFSET, bytes);
    if (submissions < 0) {
      ring.check(Syscall.MUNMAP.call(rings, ringsBytes(layout)));
      return null;
    }
    return new RingQueues(layout, rings, submissions);
  }

  /** Queues a read, whose tag is its place in the list that {@link #collect} will be given. */
  void offer(int descriptor, ReadRequest request, int tag) {
    int tail = load(submissionTail);
    long entry = submissions + (long) (tail & (submissionEntries - 1)) * SUBMISSION_BYTES;
    Memory.putByte(entry + OPCODE, OP_READ);
    Memory.putInt(entry + DESCRIPTOR, descriptor);
    Memory.putLong(entry + POSITION, request.position());
    Memory.putLong(entry + ADDRESS, request.address());
    Memory.putInt(entry + LENGTH, request.length());
    Memory.putLong(entry + SUBMITTED_TAG, tag);
    store(submissionTail, tail + 1);
  }

  /** The reads that the kernel has not taken yet. */
  int waiting() {
    return load(submissionTail) - load(submissionHead);
  }

  /** The reads that it has taken and not finished. */
  int inFlight() {
    return load(submissionHead) - load(completionTail);
  }

  /** The reads that it has finished since the last {@link #collect}. */
  int completed() {
    return load(completionTail) - load(completionHead);
  }

  /** The reads that have been offered since the last {@link #collect}. */
  int outstanding() {
    return load(submissionTail) - load(completionHead);
  }

  void withdrawWaiting() {
    store(submissionTail, load(submissionHead));
  }

  /** Takes all completions off their queue, and gives each request its result. */
  void collect(List<ReadRequest> requests) {
    int tail = load(completionTail);
    for (int head = load(completionHead); head != tail; head++) {
      long entry = completions + (long) (head & (completionEntries - 1)) * COMPLETION_BYTES;
      requests
          .get((int) Memory.getLong(entry + COMPLETED_TAG))
          .complete(Math.max(0, Memory.getInt(entry + RESULT)));
    }
    store(completionHead, tail);
  }

  void unmap() throws IOException {
    long first = Syscall.MUNMAP.call(submissions, (long) submissionEntries * SUBMISSION_BYTES);
    long second = Syscall.MUNMAP.call(rings, ringsBytes);
    Errno.check(Math.min(first, second), LinuxRing.NAME);
  }

  private static long map(Descriptor ring, long offset, long bytes) throws IOException {
    return Syscall.MMAP.call(0, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring.number(), offset);
  }

  private static long ringsBytes(RingParameters layout) {
    return Math.max(
        layout.get(Field.SUBMISSION_ORDER)
            + (long) layout.get(Field.SUBMISSION_ENTRIES) * Integer.BYTES,
        layout.get(Field.COMPLETIONS)
            + (long) layout.get(Field.COMPLETION_ENTRIES) * COMPLETION_BYTES);
  }

  private static int load(long counter) {
    int value = Memory.getInt(counter);
    VarHandle.acquireFence();
    return value;
  }

  private static void store(long counter, int value) {
    VarHandle.releaseFence();
    Memory.putInt(counter, value);
  }
}
