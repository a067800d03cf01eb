package dev.varve.testing.fs;

import dev.varve.io.ReadQueue;
import dev.varve.io.ReadRequest;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;

/**
 * Makes all reads that were added at the next wait, last to first, as {@link SimulatedRing} does.
 */
final class SimulatedQueue extends Handle implements ReadQueue {
  private final Deque<ReadRequest> added = new ArrayDeque<>();
  private final Deque<ReadRequest> ended = new ArrayDeque<>();
  private final Semaphore wakes = new Semaphore(0);

  SimulatedQueue(Machine machine) {
    super(machine, SimulatedRing.NAME, new FileNode());
  }

  @Override
  public void add(ReadRequest request) {
    requireOpen();
    if (added.size() + ended.size() == DEPTH) {
      throw machine.misuse("Too many reads in a queue");
    }
    added.add(request);
  }

  @Override
  public void await() throws IOException {
    if (added.isEmpty()) {
      wakes.acquireUninterruptibly();
      return;
    }
    call(Operation.Kind.RING, 0, added.size(), () -> null);
    for (ReadRequest request; (request = added.pollLast()) != null; ended.add(request)) {
      SimulatedRing.read(request);
    }
  }

  @Override
  public ReadRequest poll() {
    wakes.drainPermits();
    return ended.poll();
  }

  @Override
  public void wake() {
    requireOpen();
    wakes.release();
  }

  @Override
  public void stop() {
    ended.addAll(added);
    added.clear();
  }
}
