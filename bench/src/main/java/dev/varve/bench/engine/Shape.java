package dev.varve.bench.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The live files of a store.
 *
 * @param levels those that hold data, from the top
 * @param cachedBytes the blocks, indexes and filters that the engine has in memory, if it tells
 */
public record Shape(List<Level> levels, long blobBytes, @Nullable Long cachedBytes) {
  /** A read may have to look at each of a level's runs. */
  public record Level(int level, int runs, int files, long bytes) {}

  public int runs() {
    return levels.stream().mapToInt(Level::runs).sum();
  }

  /** The size of all tables and blob files. */
  public long bytes() {
    return blobBytes + levels.stream().mapToLong(Level::bytes).sum();
  }
}
