package dev.varve.testing.fs;

import java.util.Map;
import java.util.random.RandomGenerator;

/** A file or directory, apart from its name: what is cached, and what is durable. */
sealed interface Node permits FileNode, DirectoryNode {
  /** An independent node with the same unsynced state. Each node is copied once, into the map. */
  Node copy(Map<Node, Node> copies);

  /** An independent node as it would be found after a reboot. Each is drawn once, into the map. */
  Node afterPowerLoss(Survival survival, RandomGenerator random, Map<Node, Node> images);
}
