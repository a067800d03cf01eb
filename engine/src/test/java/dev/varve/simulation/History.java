package dev.varve.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** The durability rules: what a store holds now, and what it may hold when it is next opened. */
final class History {
  /** The contents after each commit, from the last one that is promised to survive power loss. */
  private final List<Contents> versions = new ArrayList<>(List.of(Contents.EMPTY));

  /** The index of the last version that is promised to survive a kill. */
  private int acknowledged;

  /** The contents after a write that is not visible, but may turn up after a reopen. */
  private Contents inDoubt;

  /** The contents after the write in progress. */
  private Contents proposed;

  private final SortedSet<String> keyspaces = new TreeSet<>();
  private final SortedSet<String> keyspacesInDoubt = new TreeSet<>();

  Contents current() {
    return versions.getLast();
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

  /** Starts a write, which one of the next three methods ends. */
  void propose(List<Write> batch) {
    proposed = current().after(batch);
  }

  void acknowledge() {
    leaveUnknown(true);
    acknowledged = versions.size() - 1;
  }

  void refuse() {
    proposed = null;
  }

  /** A later write that takes effect settles that an invisible one never will. */
  void leaveUnknown(boolean visible) {
    if (visible) {
      versions.add(proposed);
    }
    inDoubt = visible ? null : proposed;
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
    next.inDoubt = inDoubt;
    next.proposed = proposed;
    next.keyspaces.addAll(keyspaces);
    next.keyspacesInDoubt.addAll(keyspacesInDoubt);
    return next;
  }

  /** Checks what an open has found, and goes on from there. An open makes all of it durable. */
  void recover(Contents found, SortedSet<String> names) {
    List<Contents> allowed = versions.subList(acknowledged, versions.size());
    if (!allowed.contains(found) && !found.equals(inDoubt) && !found.equals(proposed)) {
      throw new AssertionError(
          (versions.contains(found)
                  ? "Promised writes were lost: "
                  : "The store holds no prefix of history with all promised writes: ")
              + found.differencesFrom(allowed.getFirst()));
    }
    keyspacesInDoubt.addAll(keyspaces);
    if (!names.containsAll(keyspaces) || !keyspacesInDoubt.containsAll(names)) {
      throw new AssertionError("The keyspaces are " + names + ", not " + keyspaces);
    }
    keyspaces.addAll(names);
    keyspacesInDoubt.clear();
    proposed = found;
    acknowledge();
    markDurable();
  }
}
