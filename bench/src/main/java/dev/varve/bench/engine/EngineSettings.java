package dev.varve.bench.engine;

import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a store is set up. Each engine takes it in its own terms.
 *
 * @param writeBufferBytes the size of one of the four memtables, to which tables are scaled too
 * @param layout a preset's name, or Varve's text form. RocksDB is leveled unless it is universal
 * @param compactionReadBytes the size of compaction's reads, or null for each engine's default
 * @param filterPrefixBytes the length of the key prefixes that filters also hold, or 0
 */
public record EngineSettings(
    long cacheBytes,
    long writeBufferBytes,
    ReadMode readMode,
    Compression compression,
    Durability durability,
    String layout,
    @Nullable Integer compactionReadBytes,
    int filterPrefixBytes,
    @Nullable Separation separation,
    List<Tweak> tweaks) {
  public static final long DEFAULT_WRITE_BUFFER_BYTES = 64L << 20;
  public static final String DEFAULT_LAYOUT = "hybrid";
  public static final int WRITE_BUFFERS = 4;

  /** Varve's smallest budget. */
  private static final long MIN_MEMORY_BYTES = 16L << 20;

  /** The usual set-up apart from these. */
  public EngineSettings(
      long cacheBytes, ReadMode readMode, Compression compression, Durability durability) {
    this(
        cacheBytes,
        DEFAULT_WRITE_BUFFER_BYTES,
        readMode,
        compression,
        durability,
        DEFAULT_LAYOUT,
        null,
        0,
        null,
        List.of());
  }

  /** Grows a cache that would leave the engines less memory than all of them can work with. */
  public EngineSettings {
    cacheBytes = Math.max(cacheBytes, MIN_MEMORY_BYTES - WRITE_BUFFERS * writeBufferBytes);
  }

  /** The memory that each engine may use: the cache and the write buffers. */
  public long memoryBytes() {
    return cacheBytes + WRITE_BUFFERS * writeBufferBytes;
  }

  /** These settings in the terms that Varve and its planner take. */
  public Tuning varveTuning() {
    return VarveEngine.tuning(this);
  }

  public boolean has(Tweak tweak) {
    return tweaks.contains(tweak);
  }

  public EngineSettings with(Tweak tweak) {
    List<Tweak> more = Stream.concat(tweaks.stream(), Stream.of(tweak)).distinct().toList();
    return new EngineSettings(
        cacheBytes,
        writeBufferBytes,
        readMode,
        compression,
        durability,
        layout,
        compactionReadBytes,
        filterPrefixBytes,
        separation,
        more);
  }

  public EngineSettings withMemory(long cacheBytes, long writeBufferBytes) {
    return new EngineSettings(
        cacheBytes,
        writeBufferBytes,
        readMode,
        compression,
        durability,
        layout,
        compactionReadBytes,
        filterPrefixBytes,
        separation,
        tweaks);
  }

  public EngineSettings withReadMode(ReadMode readMode) {
    return new EngineSettings(
        cacheBytes,
        writeBufferBytes,
        readMode,
        compression,
        durability,
        layout,
        compactionReadBytes,
        filterPrefixBytes,
        separation,
        tweaks);
  }

  public EngineSettings withCompression(Compression compression) {
    return new EngineSettings(
        cacheBytes,
        writeBufferBytes,
        readMode,
        compression,
        durability,
        layout,
        compactionReadBytes,
        filterPrefixBytes,
        separation,
        tweaks);
  }

  public EngineSettings withLayout(String layout) {
    return new EngineSettings(
        cacheBytes,
        writeBufferBytes,
        readMode,
        compression,
        durability,
        layout,
        compactionReadBytes,
        filterPrefixBytes,
        separation,
        tweaks);
  }

  public EngineSettings withPrefixFilter(int filterPrefixBytes) {
    return new EngineSettings(
        cacheBytes,
        writeBufferBytes,
        readMode,
        compression,
        durability,
        layout,
        compactionReadBytes,
        filterPrefixBytes,
        separation,
        tweaks);
  }

  public EngineSettings withSeparation(Separation separation) {
    return new EngineSettings(
        cacheBytes,
        writeBufferBytes,
        readMode,
        compression,
        durability,
        layout,
        compactionReadBytes,
        filterPrefixBytes,
        separation,
        tweaks);
  }
}
