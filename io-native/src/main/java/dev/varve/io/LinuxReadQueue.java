package dev.varve.io;

import static dev.varve.io.LinuxAbi.O_CLOEXEC;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ReadQueue} on io_uring. The ring always holds a pending read of an eventfd, so another
 * thread can end a wait by writing to that eventfd.
 */
final class LinuxReadQueue implements ReadQueue {
  private static final int ALARM_TAG = DEPTH;

  /** The pause while the kernel is short of memory. */
  private static final long RETRY_NANOS = 1_000_000;

  private final RingQueues queues;
  private final Descriptor alarm;
  private final Arena arena;

  /**
   * The address at which the kernel puts the eventfd's count. The next word is the 1 that wakes it.
   */
  private final long count;

  private final @Nullable ReadRequest[] byTag = new ReadRequest[DEPTH];

  /** A stack of tags. The first {@link #added} are in use, and the rest are free. */
  private final int[] tags = IntStream.range(0, DEPTH).toArray();

  private int added;
  private boolean isAlarmSet;
  private boolean isStopped;

  @SuppressWarnings("MustBeClosedChecker") // The arena is closed with the queue.
  private LinuxReadQueue(RingQueues queues, Descriptor alarm) {
    this.queues = queues;
    this.alarm = alarm;
    arena = Arena.ofShared();
    count = arena.allocate(2 * Long.BYTES, Long.BYTES).address();
    Memory.putLong(count + Long.BYTES, 1);
  }

  /** Returns null if the kernel lacks io_uring, forbids it, or has no memory for it. */
  static @Nullable ReadQueue tryOpen() throws IOException {
    RingQueues queues = RingQueues.tryOpen(DEPTH + 1);
    if (queues == null) {
      return null;
    }
    Descriptor alarm = null;
    try {
      alarm = new Descriptor(RingQueues.NAME, Syscall.EVENTFD.call(0, O_CLOEXEC));
      return new LinuxReadQueue(queues, alarm);
    } catch (Throwable e) {
      if (alarm != null) {
        alarm.close();
      }
      queues.close();
      throw e;
    }
  }

  @Override
  public void add(ReadRequest request) throws IOException {
    if (added == DEPTH) {
      throw new IllegalStateException("A queue takes at most " + DEPTH + " reads");
    }
    queues.offer(request, tags[added]);
    byTag[tags[added++]] = request;
  }

  @Override
  public void await() throws IOException {
    if (!isAlarmSet) {
      queues.offer(alarm.number(), 0, count, Long.BYTES, ALARM_TAG);
      isAlarmSet = true;
    }
    if (!queues.submitAndWait(1)) {
      LockSupport.parkNanos(RETRY_NANOS);
    }
  }

  @Override
  public @Nullable ReadRequest poll() {
    while (queues.completed() > 0) {
      int tag = queues.firstTag();
      ReadRequest request = tag == ALARM_TAG ? null : byTag[tag];
      if (request != null) {
        request.complete(queues.firstBytesRead());
      }
      queues.removeFirst();
      if (request != null) { // Make no call from here on, so that an Error cannot lose the read.
        byTag[tag] = null;
        tags[--added] = tag;
        return request;
      }
      isAlarmSet = false;
    }
    for (int tag = 0; isStopped && tag < DEPTH; tag++) {
      ReadRequest dropped = byTag[tag];
      if (dropped != null) {
        byTag[tag] = null;
        return dropped;
      }
    }
    return null;
  }

  @Override
  public void wake() {
    try {
      Syscall.WRITE.callIdempotent(alarm.number(), count + Long.BYTES, Long.BYTES, 0);
    } catch (IOException closed) {
      throw new IllegalStateException("The queue is closed", closed);
    }
  }

  @Override
  public void stop() {
    if (!isStopped) {
      wake();
      queues.settle();
      isStopped = true;
    }
  }

  @Override
  public void close() throws IOException {
    stop();
    alarm.close();
    if (arena.scope().isAlive()) {
      arena.close();
    }
    queues.close();
  }
}
