package dev.varve.internal.policy;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.Tree;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Tuning;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A keyspace's tree, the ladder that it should follow, and the limits on one plan.
 *
 * @param maxInputs how many runs one plan may read, since each needs a buffer
 */
public record TreeShape(
    Tree tree,
    Ladder ladder,
    KeyspaceOptions options,
    Tuning tuning,
    long bufferBytes,
    int maxInputs) {
  public static TreeShape of(
      Tree tree,
      KeyspaceOptions options,
      Tuning tuning,
      long bufferBytes,
      long flushBytes,
      int maxInputs) {
    // While a store converges on a new layout, most of its data may not be in the last level yet.
    long largest =
        IntStream.rangeClosed(1, Ladder.LAST_LEVEL).mapToLong(tree::bytes).max().orElseThrow();
    return new TreeShape(
        tree,
        Ladder.of(options.layout(), (double) flushBytes, (double) largest),
        options,
        tuning,
        bufferBytes,
        maxInputs);
  }

  double flushBytes() {
    return ladder.level0().runBytes();
  }

  /** A table below this size is merged and not moved, or tiny files would pile up. */
  double smallTableBytes() {
    return Math.min(bufferBytes, tuning.tableBytes()) / 16.0;
  }

  /** The level that takes a level's data next. It never skips a level that has data. */
  int levelBeneath(int level) {
    return Math.min(ladder.beneath(level).level(), occupiedBeneath(level));
  }

  /** The next level that has data, or else the last. */
  int occupiedBeneath(int level) {
    int next = level + 1;
    while (next < Ladder.LAST_LEVEL && tree.level(next).isEmpty()) {
      next++;
    }
    return next;
  }

  /**
   * Whether one run of this size may stay just above the last level, although the ladder has no
   * level there. The adaptive layout allows it for a run that is smaller than the last level by its
   * fanout, since merging it would rewrite far more than its size.
   */
  boolean mayLingerAboveLast(long bytes) {
    return options.layout().adapts()
        && ladder.rungs().size() == 2
        && bytes * ladder.last().shape().fanout() <= tree.bytes(Ladder.LAST_LEVEL);
  }

  boolean isLeveled(int level) {
    return ladder.at(level).filter(rung -> !rung.isTiered()).isPresent();
  }

  long overlapBytes(int level, KeyRange range) {
    long bytes = 0;
    for (Run run : tree.level(level)) {
      bytes += run.tables().bytesOverlapping(range);
    }
    return bytes;
  }

  Compression compressionOf(int level) {
    List<Compression> fromTop = options.compressionPerLevel();
    long depth = ladder.rungs().stream().filter(rung -> rung.level() < level).count();
    return level == Ladder.LAST_LEVEL
        ? fromTop.getLast()
        : fromTop.get(Math.clamp(depth, 0, Math.max(0, fromTop.size() - 2)));
  }
}
