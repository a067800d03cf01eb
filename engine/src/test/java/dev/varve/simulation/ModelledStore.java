package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.error.WriteTimeoutException;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.StoreState;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The store of one process beside its model. Every call's outcome is held to the promises. */
final class ModelledStore {
  final Host host;
  final History history;
  private final Set<Event> reached;
  private long highestListedTable;

  // These last from an open to its close.
  private Store store;
  private TreeInvariants invariants;
  private Crowd crowd;
  private boolean sawOutage;
  private long steps;

  ModelledStore(long seed, Set<Event> reached) {
    this(new Host(seed), new History(), reached);
  }

  private ModelledStore(Host host, History history, Set<Event> reached) {
    this.host = host;
    this.history = history;
    this.reached = reached;
    host.scheduler.afterEachStep(() -> {
      steps++;
      checkInvariants();
    });
  }

  /** The closed store that the next process would find after a crash now. This one goes on. */
  ModelledStore after(Crash crash) {
    ModelledStore next = new ModelledStore(host.after(crash), history.after(crash), reached);
    next.highestListedTable = highestListedTable;
    return next;
  }

  boolean isOpen() {
    return store != null;
  }

  Store store() {
    return store;
  }

  StoreState state() {
    return Seams.engine(store).state;
  }

  void note(boolean happened, Event event) {
    if (happened) {
      reached.add(event);
    }
  }

  boolean open(Options options) {
    return open(options, 0);
  }

  /**
   * Opens the store and checks all that it holds. Returns false if a fault prevented that.
   *
   * @param cachePages what a {@link Crowd} leaves to the cache; 0 for no crowd
   */
  boolean open(Options options, int cachePages) {
    host.faults.rules.reset(highestListedTable);
    if (!attempt(() -> store = host.open(options))) {
      reached.add(Event.OPEN_FAILED);
      host.assertNothingHeld();
      return false;
    }
    invariants = new TreeInvariants(state(), reached);
    sawOutage = false;
    if (host.faults.isHalted()) {
      close();
      return false;
    }
    host.faults.suspendedFor(() -> {
      crowd = cachePages == 0 ? null : new Crowd(state(), cachePages);
      Contents found = Contents.readFrom(store);
      note(!found.equals(history.current()), Event.UNSYNCED_WRITES_LOST);
      history.recover(found, store.keyspaceNames());
    });
    note(store.stats().droppedTailBytes() > 0, Event.TORN_TAIL);
    checkInvariants();
    return true;
  }

  /** Closes the store, which must let go of everything even if that fails. */
  void close() {
    if (crowd != null) {
      note(crowd.hasSeenEviction(), Event.CACHE_EVICTION);
      crowd.close();
      crowd = null;
    }
    invariants.close();
    boolean closed = makeDurable(store::close);
    note(!closed && !host.faults.isHalted(), Event.CLOSE_FAILED);
    store = null;
    host.assertNothingHeld();
  }

  /** Ends the process, with no more effect on the disk. */
  void halt() {
    host.faults.halt();
    if (isOpen()) {
      close();
    }
  }

  /** Makes a call that only a fault may fail. Returns whether it succeeded. */
  boolean attempt(Runnable call) {
    try {
      call.run();
      return true;
    } catch (StoreException e) {
      explain(e);
      return false;
    }
  }

  /** As {@link #attempt}, for a call whose success promises that all writes are durable. */
  boolean makeDurable(Runnable call) {
    boolean succeeded = attempt(call);
    if (succeeded) {
      history.markDurable();
    }
    return succeeded;
  }

  /** As {@link #attempt}, for a read: an outage or a full disk is no excuse. */
  boolean read(Runnable call) {
    long strikes = host.faults.strikes();
    boolean succeeded = attempt(call);
    if (!succeeded && host.faults.strikes() == strikes && !host.faults.isHalted()) {
      throw new AssertionError("A read failed although none of its own operations did");
    }
    note(!succeeded, Event.READ_FAILED);
    note(succeeded && state().health().inOutage(), Event.READ_DURING_OUTAGE);
    return succeeded;
  }

  boolean createKeyspace(String name) {
    history.proposeKeyspace(name);
    boolean succeeded = attempt(() -> store.keyspace(name));
    if (succeeded) {
      history.acknowledgeKeyspace(name);
    }
    return succeeded;
  }

  boolean write(Write write) {
    return commit(
        List.of(write),
        state().options().durability(),
        () -> write.sendTo(store.keyspace(write.keyspace())));
  }

  boolean write(List<Write> writes, Durability durability) {
    return commit(
        writes,
        durability,
        () -> {
          Batch batch = new Batch();
          writes.forEach(write -> write.addTo(batch, store.keyspace(write.keyspace())));
          store.write(batch, durability);
        });
  }

  /** Reads every row. */
  void checkContents() {
    read(() -> assertThat(Contents.readFrom(store).differencesFrom(history.current())).isEmpty());
  }

  /** Ends all faults, and requires the store to get well by itself, with no call and no reopen. */
  void heal() {
    host.faults.clear();
    for (int second = 0; second < 3; second++) {
      host.scheduler.advance(Duration.ofSeconds(1));
      host.scheduler.runUntilIdle();
    }
    host.faults.expectHealth();
    assertThat(state().health().inOutage()).as("still in an outage").isFalse();
    checkInvariants();
  }

  void checkInvariants() {
    host.faults.rules.check();
    Health health = state().health();
    sawOutage |= health.inOutage();
    // A job keeps its failure to itself, so a bug in one would otherwise pass for a retry.
    Stream.of(health.flushes().failure(), health.compactions().failure())
        .filter(Objects::nonNull)
        .forEach(this::explain);
    if (!host.faults.isHalted()) {
      host.faults.suspendedFor(invariants::check);
    }
    state()
        .views()
        .current()
        .tables()
        .all()
        .forEach(table -> highestListedTable = Math.max(highestListedTable, table.info().number()));
  }

  private boolean commit(List<Write> writes, Durability durability, Runnable call) {
    if (!writes.stream().map(Write::keyspace).allMatch(this::createKeyspace)) {
      return false;
    }
    long sequenceBefore = state().views().current().sequence();
    long stepsBefore = steps;
    history.propose(writes);
    try {
      call.run();
    } catch (StoreException e) {
      settleFailedWrite(e, state().views().current().sequence() > sequenceBefore);
      return false;
    }
    history.acknowledge();
    if (durability == Durability.POWER_LOSS) {
      history.markDurable();
    }
    note(steps > stepsBefore, Event.WRITE_STALLED);
    note(sawOutage, Event.WRITE_AFTER_OUTAGE);
    return true;
  }

  private void settleFailedWrite(StoreException failure, boolean visible) {
    if (failure instanceof WriteTimeoutException && state().options().writeTimeout().isPresent()) {
      reached.add(Event.WRITE_TIMED_OUT);
    } else {
      explain(failure);
    }
    if (failure.isOutcomeUnknown()) {
      history.leaveUnknown(visible);
      reached.add(visible ? Event.UNKNOWN_WRITE_VISIBLE : Event.UNKNOWN_WRITE_INVISIBLE);
    } else {
      assertThat(visible).as("a write that was not applied is visible").isFalse();
      history.refuse();
      reached.add(Event.WRITE_NOT_APPLIED);
    }
  }

  private void explain(Throwable failure) {
    host.faults.requireExplained(failure);
    note(failure instanceof DiskFullException, Event.DISK_FULL);
    note(Faults.rootOf(failure) instanceof OutOfMemoryError, Event.ALLOCATION_FAILED);
  }
}
