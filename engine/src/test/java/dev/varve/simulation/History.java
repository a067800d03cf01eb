package dev.varve.simulation;

import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.store.Engine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The durability rules: what a store holds now, and what it may hold when it is next opened. */
final class History {
  /**
   * The contents after a commit. Two versions can show the same rows and yet differ in what expiry
   * will uncover, so the other fields tell which of them an open has found.
   *
   * @param leastSequence a store that holds it has at least this sequence number
   * @param dropped the keyspace that a store that holds it lacks, or ""
   */
  private record Version(Contents contents, long leastSequence, String dropped) {}

  /** From the last one that is promised to survive power loss. */
  private final List<Version> versions =
      new ArrayList<>(List.of(new Version(Contents.EMPTY, 0, "")));

  /** The index of the last version whose commit succeeded. With a log, it survives a kill. */
  private int acknowledged;

  private boolean hasLog = true;

  /** Commits that are not visible, but may turn up after a reopen. */
  private final List<Version> inDoubt = new ArrayList<>();

  /** The commit in progress. */
  private Version proposed;

  private final SortedSet<String> keyspaces = new TreeSet<>();
  private final SortedSet<String> keyspacesInDoubt = new TreeSet<>();

  Contents current() {
    return versions.getLast().contents;
  }

  boolean hasLog() {
    return hasLog;
  }

  SortedSet<String> keyspaces() {
    return Collections.unmodifiableSortedSet(keyspaces);
  }

  void proposeKeyspace(String name) {
    keyspacesInDoubt.add(name);
  }

  void acknowledgeKeyspace(String name) {
    keyspaces.add(name);
  }

  /** Starts a write, which {@link #acknowledge}, {@link #refuse} or {@link #leaveUnknown} ends. */
  void propose(List<Write> batch, long sequenceBefore) {
    proposed = new Version(current().after(batch), sequenceBefore + 1, "");
  }

  /** Starts a drop, which ends as a write does. */
  void proposeDrop(String name, long sequence) {
    proposed = new Version(current().without(name), sequence, name);
  }

  void acknowledge() {
    keyspaces.remove(proposed.dropped);
    keyspacesInDoubt.remove(proposed.dropped);
    leaveUnknown(true);
    acknowledged = versions.size() - 1;
  }

  void refuse() {
    proposed = null;
  }

  /** A later write that reaches the disk settles that an invisible one never will take effect. */
  void leaveUnknown(boolean visible) {
    if (visible || proposed.dropped.isEmpty()) {
      inDoubt.clear();
    }
    if (visible) {
      versions.add(new Version(proposed.contents, proposed.leastSequence, ""));
    } else {
      inDoubt.add(proposed);
    }
    proposed = null;
  }

  /** Notes a promise that all acknowledged writes survive power loss. */
  void markDurable() {
    versions.subList(0, acknowledged).clear();
    acknowledged = 0;
  }

  /** An independent history for the process that follows a crash. */
  History after(Crash crash) {
    History next = new History();
    next.versions.clear();
    next.versions.addAll(versions);
    next.acknowledged = crash == Crash.KILL ? acknowledged : 0;
    next.hasLog = hasLog;
    next.inDoubt.addAll(inDoubt);
    next.proposed = proposed;
    next.keyspaces.addAll(keyspaces);
    next.keyspacesInDoubt.addAll(keyspacesInDoubt);
    return next;
  }

  /** Checks what an open has found, and goes on from there. An open makes all of it durable. */
  void recover(Store store, long now) {
    Engine engine = Seams.engine(store);
    long sequence = engine.views.current().sequence();
    Contents found = Contents.readFrom(store);
    SortedSet<String> names = store.keyspaceNames();
    List<Version> allowed =
        new ArrayList<>(versions.subList(hasLog ? acknowledged : 0, versions.size()));
    allowed.addAll(inDoubt);
    Stream.ofNullable(proposed).forEach(allowed::add);
    Version match =
        allowed.reversed().stream()
            .filter(it -> it.leastSequence <= sequence && !names.contains(it.dropped))
            .filter(it -> it.contents.at(now).equals(found))
            .findFirst()
            .orElseThrow(() -> mismatch(found, allowed.getFirst(), now));
    keyspaces.remove(match.dropped);
    keyspacesInDoubt.addAll(keyspaces);
    if (!names.containsAll(keyspaces) || !keyspacesInDoubt.containsAll(names)) {
      throw new AssertionError("The keyspaces are " + names + ", not " + keyspaces);
    }
    keyspaces.addAll(names);
    keyspacesInDoubt.clear();
    proposed = match;
    acknowledge();
    markDurable();
    hasLog = engine.options.hasLog();
  }

  private AssertionError mismatch(Contents found, Version oldestAllowed, long now) {
    return new AssertionError(
        (versions.stream().anyMatch(it -> it.contents.at(now).equals(found))
                ? "Promised writes were lost: "
                : "The store holds no prefix of history with all promised writes: ")
            + found.differencesFrom(oldestAllowed.contents.at(now))
            + ", and against the last version "
            + found.differencesFrom(current().at(now)));
  }
}
