package dev.varve.bench.engine;

import dev.varve.options.Layout;
import org.jspecify.annotations.Nullable;

/**
 * Settings that no suite varies, but that db_bench has flags for.
 *
 * @param tableBytes the size of a table, or null to follow the write buffer
 * @param threads Varve's threads for each kind of background work, or null for the default. RocksDB
 *     gets twice as many jobs
 * @param uncompressedLevels how many levels from the top are not compressed
 * @param levels the shape of the tree, or null for RocksDB to follow the layout's name
 */
public record Knobs(
    int blockBytes,
    int filterBitsPerKey,
    @Nullable Long tableBytes,
    int writeBuffers,
    @Nullable Integer threads,
    int uncompressedLevels,
    boolean hasLog,
    @Nullable MergeOperator mergeOperator,
    @Nullable Levels levels) {
  public static final Knobs USUAL = new Knobs(8192, 10, null, 4, null, 0, true, null, null);

  /** The shape of a tree, in RocksDB's terms. */
  public record Levels(boolean universal, int level0Runs, double fanout, int extraSpacePercent) {
    /** The nearest of Varve's layouts. */
    public Layout layout() {
      return universal
          ? Layout.universal(Math.clamp(1 + extraSpacePercent / 100.0, 1.01, 2.3))
          : Layout.parse("T%s,L%s+,L%s".formatted(level0Runs, fanout, fanout));
    }
  }
}
