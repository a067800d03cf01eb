package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.error.ConflictException;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.error.WriteTimeoutException;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.store.Engine;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The store of one process beside its model. Every call's outcome is held to the promises. */
final class ModelledStore {
  final Host host;
  final History history;

  /** Null until a backup has been taken, and once its changes are lost. */
  Replica replica;

  /** Null until it is needed, and again from the close on. */
  Onlooker onlooker;

  private final Set<Event> reached;
  private long highestListedFile;
  private boolean trustsHealthyTrees;

  // These last from an open to its close.
  private Store store;
  private TreeInvariants invariants;
  private JobWatch jobs;
  private Crowd crowd;
  private boolean sawOutage;
  private long steps;
  private long timeAtOpen;
  private final List<Write> visibleWrites = new ArrayList<>();

  ModelledStore(long seed, Set<Event> reached) {
    this(new Host(seed), new History(), reached);
  }

  private ModelledStore(Host host, History history, Set<Event> reached) {
    this.host = host;
    this.history = history;
    this.reached = reached;
    host.scheduler.afterEachStep(() -> {
      steps++;
      if (isOpen()) {
        checkInvariants();
      }
    });
  }

  /** The closed store that the next process would find after a crash now. This one goes on. */
  ModelledStore after(Crash crash) {
    ModelledStore next = new ModelledStore(host.after(crash), history.after(crash), reached);
    next.highestListedFile = highestListedFile;
    next.replica = replica;
    return next;
  }

  /** Leaves the tree unchecked until a fault strikes, for a life that has been checked that far. */
  void trustTreeUntilFault() {
    trustsHealthyTrees = true;
  }

  boolean isOpen() {
    return store != null;
  }

  Store store() {
    return store;
  }

  Engine engine() {
    return Seams.engine(store);
  }

  /** The time that a read would now go by. Without its clock, a store's time stands still. */
  long now() {
    return host.stopsTime(engine().options) ? timeAtOpen : host.time.now();
  }

  /** The writes that have taken effect in this process, in order. */
  List<Write> visibleWrites() {
    return visibleWrites;
  }

  /** A keyspace as it is now. */
  Source source(String name) {
    return new Source(name, name, store.keyspace(name), history.current(), now(), null);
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
    host.faults.rules.reset(highestListedFile, options.isReadOnly());
    replica = options.hasLog() ? replica : null;
    if (!attempt(() -> store = host.open(host.equip(options)))) {
      reached.add(Event.OPEN_FAILED);
      host.assertNothingHeld();
      return false;
    }
    invariants = new TreeInvariants(engine(), reached);
    jobs = new JobWatch(Seams.engine(store), reached);
    sawOutage = false;
    timeAtOpen = engine().time.latest();
    assertThat(timeAtOpen).isLessThanOrEqualTo(host.time.now());
    host.time.notePassed(timeAtOpen);
    boolean isStopped = host.stopsTime(engine().options);
    assertThat(engine().time.stoppedAt().isPresent()).as("stands still").isEqualTo(isStopped);
    note(isStopped, Event.CLOCK_MISSING);
    note(!isStopped && engine().options.clock().isEmpty(), Event.SYSTEM_CLOCK_FOLLOWED);
    if (host.faults.isHalted()) {
      attempt(store::close); // It promises nothing of a history that has not been checked.
      store = null;
      host.faults.rules.allowWrites();
      host.assertNothingHeld();
      return false;
    }
    host.faults.suspendedFor(() -> {
      crowd = cachePages == 0 ? null : new Crowd(engine(), cachePages);
      Contents before = history.current();
      Event loss = history.hasLog() ? Event.UNSYNCED_WRITES_LOST : Event.UNLOGGED_WRITES_LOST;
      history.recover(store, now());
      note(!before.equals(history.current()), loss);
      Replica.checkAfterOpen(this);
    });
    if (host.backup != null) {
      host.backup.check(host, Crash.KILL);
      host.backup = null;
    }
    note(store.stats().droppedTailBytes() > 0, Event.TORN_TAIL);
    checkInvariants();
    return true;
  }

  void closeOnlooker() {
    if (onlooker != null) {
      host.faults.suspendedFor(onlooker::close);
      onlooker = null;
    }
  }

  /** Closes the store, which must let go of everything even if that fails. */
  void close() {
    closeOnlooker();
    if (crowd != null) {
      note(crowd.hasSeenEviction(), Event.CACHE_EVICTION);
      crowd.close();
      crowd = null;
    }
    boolean closed = makeDurable(store::close);
    note(!closed && !host.faults.isHalted(), Event.CLOSE_FAILED);
    store = null;
    host.faults.rules.allowWrites();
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
    boolean succeeded;
    try {
      call.run();
      succeeded = true;
    } catch (StoreException e) {
      if (e.getCause() instanceof TapeMerger.Jam) {
        reached.add(Event.MERGER_FAILED_READ);
        return false;
      }
      explain(e);
      succeeded = false;
    }
    if (!succeeded && host.faults.strikes() == strikes && !host.faults.isHalted()) {
      throw new AssertionError("A read failed although none of its own operations did");
    }
    note(!succeeded, Event.READ_FAILED);
    note(succeeded && engine().health.inOutage(), Event.READ_DURING_OUTAGE);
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

  boolean dropKeyspace(String name) {
    Keyspace handle = store.keyspace(name);
    ReadView view = engine().views.current();
    List<Path> tables =
        view.version()
            .keyspace(view.tables().keyspace(name).orElseThrow().id())
            .tree()
            .tables()
            .map(table -> view.tables().table(table).path())
            .toList();
    long strikes = host.faults.strikes();
    history.proposeDrop(name, view.sequence());
    try {
      store.dropKeyspace(name);
    } catch (StoreException e) {
      settleFailedWrite(e, false);
      note(e.isOutcomeUnknown(), Event.DROP_IN_DOUBT);
      return false;
    }
    history.acknowledge();
    history.markDurable();
    assertThatThrownBy(() -> handle.get(new byte[0])).isInstanceOf(IllegalStateException.class);
    boolean isUndisturbed = host.faults.strikes() == strikes && !host.faults.isHalted();
    note(
        isUndisturbed && !Collections.disjoint(host.files.disk().files(), tables),
        Event.JOB_OUTLIVED_KEYSPACE);
    return true;
  }

  boolean write(Write write) {
    return commit(
        List.of(write),
        engine().options.durability(),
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
    read(() ->
        assertThat(Contents.readFrom(store).differencesFrom(history.current().at(now())))
            .isEmpty());
  }

  /** Ends all faults, and requires the store to get well by itself, with no call and no reopen. */
  void heal() {
    host.faults.clear();
    for (int second = 0; second < 3; second++) {
      host.scheduler.advance(Duration.ofSeconds(1));
      host.scheduler.runUntilIdle();
    }
    host.faults.expectHealth();
    assertThat(engine().health.inOutage()).as("still in an outage").isFalse();
    checkInvariants();
  }

  void checkInvariants() {
    host.faults.rules.check();
    Health health = engine().health;
    sawOutage |= health.inOutage();
    // A job keeps its failure to itself, so a bug in one would otherwise pass for a retry.
    Stream.of(health.flushes().failure(), health.compactions().failure())
        .filter(Objects::nonNull)
        .forEach(this::explain);
    if (!host.faults.isHalted() && !(trustsHealthyTrees && host.faults.strikes() == 0)) {
      host.faults.suspendedFor(invariants::check);
      jobs.look();
    }
    engine()
        .views
        .current()
        .tables()
        .files()
        .forEach(file -> highestListedFile = Math.max(highestListedFile, file.number()));
  }

  /** Makes a call that commits writes. A conflict is thrown on. */
  boolean commit(List<Write> writes, Durability durability, Runnable call) {
    if (!writes.stream().map(Write::keyspace).allMatch(this::createKeyspace)) {
      return false;
    }
    long sequenceBefore = engine().views.current().sequence();
    long stepsBefore = steps;
    boolean isPaced = engine().pacer.pauseNanos() > 0;
    history.propose(writes, sequenceBefore);
    try {
      call.run();
    } catch (ConflictException e) {
      assertThat(engine().views.current().sequence()).isEqualTo(sequenceBefore);
      history.refuse();
      throw e;
    } catch (StoreException e) {
      boolean visible = engine().views.current().sequence() > sequenceBefore;
      visibleWrites.addAll(visible ? writes : List.of());
      settleFailedWrite(e, visible);
      return false;
    }
    if (writes.stream().allMatch(write -> write.span().isEmpty())) {
      history.refuse();
      return true;
    }
    visibleWrites.addAll(writes);
    history.acknowledge();
    if (durability == Durability.POWER_LOSS) {
      history.markDurable();
    }
    note(steps > stepsBefore, isPaced ? Event.WRITE_PACED : Event.WRITE_STALLED);
    note(sawOutage, Event.WRITE_AFTER_OUTAGE);
    return true;
  }

  private void settleFailedWrite(StoreException failure, boolean visible) {
    if (failure instanceof WriteTimeoutException && engine().options.writeTimeout().isPresent()) {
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
