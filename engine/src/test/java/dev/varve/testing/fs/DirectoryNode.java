package dev.varve.testing.fs;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/** A directory's entries, its durable entries, and the changes that lead from those to these. */
final class DirectoryNode implements Node {
  private final SortedMap<String, Entry> entries = new TreeMap<>();
  private final SortedMap<String, Entry> durable = new TreeMap<>();
  private final List<Change> unsynced = new ArrayList<>();
  private long nextSerial;
  private boolean removed;

  /** A link to a node. The serial tells it from other links to that node, through any renames. */
  private record Entry(long serial, Node node) {
    Entry copy(Map<Node, Node> copies) {
      return new Entry(serial, node.copy(copies));
    }
  }

  /** Gives an entry a name in place of the one it has, or with a null name removes it. */
  private record Change(Entry entry, String name) {
    void applyTo(Map<String, Entry> target) {
      target.values().remove(entry);
      if (name != null) {
        target.put(name, entry);
      }
    }
  }

  /** Whether it has been deleted. Through a descriptor it is then empty, and takes no new name. */
  boolean isRemoved() {
    return removed;
  }

  void unlink() {
    removed = true;
  }

  /** Deletes it with all that is in it, for good. */
  void wipe() {
    unlink();
    for (String name : names()) {
      if (child(name) instanceof DirectoryNode directory) {
        directory.wipe();
      }
      setDurably(name, null);
    }
  }

  List<String> names() {
    return List.copyOf(entries.keySet());
  }

  /** Returns null if nothing has the name. */
  Node child(String name) {
    Entry entry = entries.get(name);
    return entry == null ? null : entry.node();
  }

  /** Adds a link to a node, replacing what had the name. */
  void add(String name, Node node) {
    record(new Change(new Entry(nextSerial++, node), name));
  }

  /** Renames in one atomic change, replacing what had the name. */
  void rename(String from, String to) {
    record(new Change(entries.get(from), to));
  }

  void remove(String name) {
    record(new Change(entries.get(name), null));
  }

  /** Sets or, with a null node, removes one entry for good. Other changes stay unsynced. */
  void setDurably(String name, Node node) {
    Entry old = entries.get(name);
    Entry entry = node == null ? null : new Entry(nextSerial++, node);
    unsynced.removeIf(change -> change.entry().equals(old) || name.equals(change.name()));
    for (Map<String, Entry> target : List.of(entries, durable)) {
      target.values().remove(old);
      target.compute(name, (_, _) -> entry);
    }
  }

  void sync() {
    durable.clear();
    durable.putAll(entries);
    unsynced.clear();
  }

  @Override
  public Node copy(Map<Node, Node> copies) {
    if (!copies.containsKey(this)) {
      DirectoryNode copy = new DirectoryNode();
      copies.put(this, copy);
      copy.nextSerial = nextSerial;
      entries.forEach((name, entry) -> copy.entries.put(name, entry.copy(copies)));
      durable.forEach((name, entry) -> copy.durable.put(name, entry.copy(copies)));
      for (Change change : unsynced) {
        copy.unsynced.add(new Change(change.entry().copy(copies), change.name()));
      }
    }
    return copies.get(this);
  }

  @Override
  public Node afterPowerLoss(Survival survival, RandomGenerator random, Map<Node, Node> images) {
    SortedMap<String, Entry> kept = new TreeMap<>(durable);
    for (Change change : unsynced) {
      if (survival.keeps(random)) {
        change.applyTo(kept);
      }
    }
    DirectoryNode found = new DirectoryNode();
    kept.forEach(
        (name, entry) -> found.add(name, entry.node().afterPowerLoss(survival, random, images)));
    found.sync();
    return found;
  }

  private void record(Change change) {
    change.applyTo(entries);
    unsynced.add(change);
  }
}
