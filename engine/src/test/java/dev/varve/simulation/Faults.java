package dev.varve.simulation;

import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.io.NoSpaceException;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Makes the disk and the allocator of one process fail, and tells which failures that explains. */
final class Faults {
  static final long FOR_GOOD = Long.MAX_VALUE;

  /** The operations for which a disk can lack room. */
  static final Predicate<Operation> NEEDS_SPACE =
      operation ->
          operation.mutating()
              && operation.kind() != Operation.Kind.DELETE
              && operation.kind() != Operation.Kind.TRUNCATE;

  /** Lets some chances pass, and then takes a number of them. */
  private static final class Countdown {
    private final long count;
    private long position;

    Countdown(long skipped, long count) {
      this.count = count;
      position = -skipped;
    }

    boolean strikes() {
      long chance = position++;
      return chance >= 0 && chance < count;
    }
  }

  private record IoFault(Predicate<Operation> target, Countdown countdown, Outcome outcome) {}

  final FileRules rules = new FileRules();
  private final SimulatedFileSystem files;
  private final List<IoFault> ioFaults = new ArrayList<>();
  private Countdown allocations = new Countdown(0, 0);
  private Countdown merges = new Countdown(0, 0);
  private Countdown halt = new Countdown(0, 0);
  private Consumer<Operation> observer = _ -> {};
  private long strikes;
  private boolean disturbed;
  private boolean staysFull;
  private boolean halted;
  private boolean suspended;

  Faults(SimulatedFileSystem files) {
    this.files = files;
    files.setInterceptor(this::intercept);
  }

  void failIo(Predicate<Operation> target, long skipped, long count, Outcome outcome) {
    ioFaults.add(new IoFault(target, new Countdown(skipped, count), outcome));
  }

  void failAllocations(long skipped, long count) {
    allocations = new Countdown(skipped, count);
  }

  void failMerges(long skipped, long count) {
    merges = new Countdown(skipped, count);
  }

  /** Says that something has been done to the disk which may explain a failure. */
  void disturb() {
    disturbed = true;
  }

  void fillDisk(long freeBytes) {
    disturb();
    files.setCapacity(files.disk().usedBytes() + freeBytes);
  }

  /** Fills the disk, and has another program take each byte as soon as it is freed. */
  void keepDiskFull() {
    fillDisk(0);
    staysFull = true;
  }

  /** Ends the process just before a later operation that would change the disk. */
  void haltAfter(long operations) {
    halt = new Countdown(operations, 1);
  }

  void halt() {
    halted = true;
    disturbed = true;
    files.halt();
  }

  boolean isHalted() {
    return halted;
  }

  /** Ends all faults. What they did may linger until {@link #expectHealth}. */
  void clear() {
    ioFaults.clear();
    failAllocations(0, 0);
    failMerges(0, 0);
    halt = new Countdown(0, 0);
    staysFull = false;
    files.setCapacity(Long.MAX_VALUE);
  }

  /** From now on, no earlier fault excuses a failure. */
  void expectHealth() {
    disturbed = false;
  }

  /** How many operations and allocations have been made to fail. */
  long strikes() {
    return strikes;
  }

  /** Shows each later operation to an observer, before it runs. Returns the one it replaces. */
  Consumer<Operation> observe(Consumer<Operation> newObserver) {
    Consumer<Operation> replaced = observer;
    observer = newObserver;
    return replaced;
  }

  /** Lets the test itself look at the store, unseen and unharmed. */
  void suspendedFor(Runnable look) {
    boolean before = suspended;
    suspended = true;
    try {
      look.run();
    } finally {
      suspended = before;
    }
  }

  /** Fails unless a failure is the due result of a fault. No fault damages synced data. */
  void requireExplained(Throwable failure) {
    Throwable root = rootOf(failure);
    boolean injected =
        root instanceof OutOfMemoryError
            || (root instanceof IOException
                && !(root instanceof NoSuchFileException)
                && !(root instanceof FileAlreadyExistsException));
    if (!disturbed || !injected) {
      throw new AssertionError("No fault explains " + failure, failure);
    }
    if (failure instanceof StoreException
        && root instanceof NoSpaceException != failure instanceof DiskFullException) {
      throw new AssertionError("A failure has the wrong type: " + failure, failure);
    }
  }

  static Throwable rootOf(Throwable failure) {
    return failure.getCause() == null ? failure : rootOf(failure.getCause());
  }

  /** It is not counted as a strike, since it excuses no failure but that of a read. */
  boolean mergeFails() {
    return !suspended && merges.strikes();
  }

  void beforeAllocation() {
    if (!suspended && allocations.strikes()) {
      strike();
      throw new OutOfMemoryError("Injected failure of an allocation");
    }
  }

  private Outcome intercept(Operation operation) {
    if (suspended) {
      return Outcome.PROCEED;
    }
    if (staysFull) {
      fillDisk(0);
    }
    observer.accept(operation);
    if (operation.mutating() && halt.strikes()) {
      halt();
    }
    Outcome outcome = Outcome.PROCEED;
    for (IoFault fault : ioFaults) {
      if (fault.target.test(operation) && fault.countdown.strikes()) {
        strike();
        outcome = fault.outcome;
      }
    }
    rules.observe(operation, outcome != Outcome.PROCEED);
    return outcome;
  }

  private void strike() {
    strikes++;
    disturbed = true;
  }
}
