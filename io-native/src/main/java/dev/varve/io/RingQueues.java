package dev.varve.io;

import static dev.varve.io.LinuxAbi.MAP_SHARED;
import static dev.varve.io.LinuxAbi.PROT_READ;
import static dev.varve.io.LinuxAbi.PROT_WRITE;

import dev.varve.io.RingParameters.Field;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * An io_uring, as the two queues that it shares with the kernel. Each has a head and a tail that
 * only count up, and may wrap. Every submission that the kernel takes yields one completion.
 *
 * <p>The ring has none of the flags that tie it to a thread or give it one. So the kernel takes
 * submissions only during {@code io_uring_enter}, and those that it has left can be withdrawn.
 */
final class RingQueues {
  /** The name of a ring in error messages. */
  static final Path NAME = Path.of("io_uring");

  private static final int ENTER_GETEVENTS = 1;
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

  private final Descriptor descriptor;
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

  private RingQueues(Descriptor descriptor, RingParameters layout, long rings, long submissions) {
    this.descriptor = descriptor;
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
    // The queue holds indexes into the array of submissions. Map each slot to its own index once.
    long order = rings + layout.get(Field.SUBMISSION_ORDER);
    for (int place = 0; place < submissionEntries; place++) {
      Memory.putInt(order + (long) place * Integer.BYTES, place);
    }
  }

  /** Returns null if the kernel lacks io_uring, forbids it, or has no memory for it. */
  static @Nullable RingQueues tryOpen(int entries) throws IOException {
    RingParameters parameters = new RingParameters();
    long result = parameters.setUp(entries);
    if (result < 0 && result != -Errno.EMFILE && result != -Errno.ENFILE) {
      return null;
    }
    Descriptor descriptor = new Descriptor(NAME, result);
    RingQueues queues = null;
    try {
      queues = parameters.canRead() ? tryMap(descriptor, parameters) : null;
    } finally {
      if (queues == null) {
        descriptor.close();
      }
    }
    return queues;
  }

  private static @Nullable RingQueues tryMap(Descriptor ring, RingParameters layout)
      throws IOException {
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
    return new RingQueues(ring, layout, rings, submissions);
  }

  /** Throws if the ring is closed, since its queues are then unmapped. */
  void requireOpen() throws IOException {
    descriptor.number();
  }

  /** Queues a read, whose completion will have the same tag. If it throws, nothing is queued. */
  void offer(ReadRequest request, int tag) throws IOException {
    int file = ((LinuxFile) request.file()).descriptorNumber();
    offer(file, request.position(), request.address(), request.length(), tag);
  }

  void offer(int file, long position, long address, int length, int tag) {
    int tail = load(submissionTail);
    long entry = submissions + (long) (tail & (submissionEntries - 1)) * SUBMISSION_BYTES;
    Memory.putByte(entry + OPCODE, OP_READ);
    Memory.putInt(entry + DESCRIPTOR, file);
    Memory.putLong(entry + POSITION, position);
    Memory.putLong(entry + ADDRESS, address);
    Memory.putInt(entry + LENGTH, length);
    Memory.putLong(entry + SUBMITTED_TAG, tag);
    store(submissionTail, tail + 1);
  }

  /** The reads that the kernel has not taken yet. */
  int waiting() {
    return load(submissionTail) - load(submissionHead);
  }

  /** The reads that it has finished, and that have not been removed. */
  int completed() {
    return load(completionTail) - load(completionHead);
  }

  /** The reads that have been offered, and not removed. */
  int outstanding() {
    return load(submissionTail) - load(completionHead);
  }

  void trySubmit() throws IOException {
    Syscall.IO_URING_ENTER.callIdempotent(descriptor.number(), waiting(), 0, 0);
  }

  /**
   * Submits the waiting reads, and waits until {@code count} have completed. It may return sooner.
   * Returns false if the kernel is short of memory just now.
   */
  boolean submitAndWait(int count) throws IOException {
    long result =
        Syscall.IO_URING_ENTER.callIdempotent(
            descriptor.number(), waiting(), count, ENTER_GETEVENTS);
    return result != -Errno.EAGAIN && descriptor.check(result) >= 0;
  }

  /**
   * Withdraws the reads that were not submitted, and waits for those in flight. Closing the ring
   * would not wait for the device. Completions arrive without a system call, so this only yields.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  void settle() {
    store(submissionTail, load(submissionHead));
    while (load(submissionHead) != load(completionTail)) {
      Thread.yield();
    }
  }

  /** The tag of the first completed read. */
  int firstTag() {
    return (int) Memory.getLong(firstCompletion() + COMPLETED_TAG);
  }

  /** The bytes that the first completed read has read, which is 0 if it failed. */
  int firstBytesRead() {
    return Math.max(0, Memory.getInt(firstCompletion() + RESULT));
  }

  void removeFirst() {
    store(completionHead, load(completionHead) + 1);
  }

  void close() throws IOException {
    if (descriptor.isOpen()) {
      try (descriptor) {
        settle();
        long first = Syscall.MUNMAP.call(submissions, (long) submissionEntries * SUBMISSION_BYTES);
        long second = Syscall.MUNMAP.call(rings, ringsBytes);
        descriptor.check(Math.min(first, second));
      }
    }
  }

  private long firstCompletion() {
    return completions + (long) (load(completionHead) & (completionEntries - 1)) * COMPLETION_BYTES;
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
