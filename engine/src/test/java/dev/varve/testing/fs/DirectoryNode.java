package dev.varve.testing.fs;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/** A directory's entries, its durable entries, and the changes that lead from those to these. */
final class DirectoryNode implements Node {
  private final SortedMap<String, Node> entries = new TreeMap<>();
  private final SortedMap<String, Node> durable = new TreeMap<>();
  private final List<Change> unsynced = new ArrayList<>();

  /** Gives a node a name in place of the one it has here, or with a null name removes it. */
  private record Change(Node node, String name) {
    void applyTo(Map<String, Node> target) {
      target.values().remove(node);
      if (name != null) {
        target.put(name, node);
      }
    }
  }

  SortedMap<String, Node> entries() {
    return Collections.unmodifiableSortedMap(entries);
  }

  /** Adds or renames a node in one atomic change, replacing what had the name. */
  void put(String name, Node node) {
    record(new Change(node, name));
  }

  void remove(Node node) {
    record(new Change(node, null));
  }

  /** Sets or, with a null node, removes one entry for good. Other changes stay unsynced. */
  void setDurably(String name, Node node) {
    Node old = entries.get(name);
    unsynced.removeIf(change -> change.node().equals(old) || name.equals(change.name()));
    for (Map<String, Node> target : List.of(entries, durable)) {
      target.values().remove(old);
      target.compute(name, (_, _) -> node);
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
      entries.forEach((name, node) -> copy.entries.put(name, node.copy(copies)));
      durable.forEach((name, node) -> copy.durable.put(name, node.copy(copies)));
      for (Change change : unsynced) {
        copy.unsynced.add(new Change(change.node().copy(copies), change.name()));
      }
    }
    return copies.get(this);
  }

  @Override
  public Node afterPowerLoss(Survival survival, RandomGenerator random) {
    DirectoryNode found = new DirectoryNode();
    found.entries.putAll(durable);
    for (Change change : unsynced) {
      if (survival.keeps(random)) {
        change.applyTo(found.entries);
      }
    }
    found.entries.replaceAll((_, node) -> node.afterPowerLoss(survival, random));
    found.sync();
    return found;
  }

  private void record(Change change) {
    change.applyTo(entries);
    unsynced.add(change);
  }
}
