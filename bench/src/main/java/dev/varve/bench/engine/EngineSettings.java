package dev.varve.bench.engine;

import static dev.varve.bench.engine.VarveLimits.MIN_BUDGET_BYTES;
import static java.util.Objects.requireNonNullElse;

import dev.varve.options.Budget;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a store is set up. Each engine translates these settings into its own options.
 *
 * @param writeBufferBytes the size of a memtable, to which tables are scaled too
 * @param layout a preset's name, or Varve's text form. RocksDB is leveled unless it is universal
 * @param compactionReadBytes the size of compaction's reads, or null for each engine's default
 * @param filterPrefixBytes the length of the key prefixes that filters also hold, or 0
 * @param options the engine's own, by name. They override the rest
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
    List<Tweak> tweaks,
    Knobs knobs,
    Map<String, String> options) {
  public static final long DEFAULT_WRITE_BUFFER_BYTES = 64L << 20;
  public static final String DEFAULT_LAYOUT = "adaptive";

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
        List.of(),
        Knobs.USUAL,
        Map.of());
  }

  /** Enlarges the cache if the total memory would be below Varve's smallest budget. */
  public EngineSettings {
    knobs = requireNonNullElse(knobs, Knobs.USUAL); // A saved results.json may lack this field.
    cacheBytes = Math.max(cacheBytes, MIN_BUDGET_BYTES - knobs.writeBuffers() * writeBufferBytes);
  }

  /** The memory that each engine may use: the cache and the write buffers. */
  public long memoryBytes() {
    return cacheBytes + knobs.writeBuffers() * writeBufferBytes;
  }

  public boolean has(Tweak tweak) {
    return tweaks.contains(tweak);
  }

  long tableBytes() {
    return requireNonNullElse(knobs.tableBytes(), writeBufferBytes);
  }

  /** The codec of each level from the top. The last entry applies to all further levels. */
  List<Compression> compressionPerLevel() {
    List<Compression> codecs =
        new ArrayList<>(Collections.nCopies(knobs.uncompressedLevels(), Compression.NONE));
    // Varve keeps the last entry for its last level, and repeats the one before.
    codecs.addAll(Collections.nCopies(codecs.isEmpty() ? 1 : 2, compression));
    return codecs;
  }

  /** Varve's budget, whose threads RocksDB gets too. */
  Budget budget() {
    Budget usual = Budget.ofBytes(memoryBytes());
    Integer threads = knobs.threads();
    // With more, their buffers could exceed the budget.
    return threads == null
        ? usual
        : usual.withThreads((int) Math.min(threads, memoryBytes() / MIN_BUDGET_BYTES));
  }

  public EngineSettings with(Tweak tweak) {
    return changed(
        it -> it.tweaks = Stream.concat(tweaks.stream(), Stream.of(tweak)).distinct().toList());
  }

  public EngineSettings withMemory(long cacheBytes, long writeBufferBytes) {
    return changed(it -> {
      it.cacheBytes = cacheBytes;
      it.writeBufferBytes = writeBufferBytes;
    });
  }

  /** Divides so much memory between the cache and write buffers, which get at most half. */
  public EngineSettings withTotalMemory(long bytes) {
    long buffer = Math.min(writeBufferBytes, bytes / (2L * knobs.writeBuffers()));
    return withMemory(bytes - knobs.writeBuffers() * buffer, buffer);
  }

  public EngineSettings withOptions(Map<String, String> options) {
    return changed(it -> it.options = options);
  }

  public EngineSettings withReadMode(ReadMode readMode) {
    return changed(it -> it.readMode = readMode);
  }

  public EngineSettings withCompression(Compression compression) {
    return changed(it -> it.compression = compression);
  }

  public EngineSettings withLayout(String layout) {
    return changed(it -> it.layout = layout);
  }

  public EngineSettings withPrefixFilter(int filterPrefixBytes) {
    return changed(it -> it.filterPrefixBytes = filterPrefixBytes);
  }

  public EngineSettings withSeparation(Separation separation) {
    return changed(it -> it.separation = separation);
  }

  private EngineSettings changed(Consumer<Draft> change) {
    Draft it = new Draft(this);
    change.accept(it);
    return new EngineSettings(
        it.cacheBytes,
        it.writeBufferBytes,
        it.readMode,
        it.compression,
        durability,
        it.layout,
        compactionReadBytes,
        it.filterPrefixBytes,
        it.separation,
        it.tweaks,
        knobs,
        it.options);
  }

  private static final class Draft {
    long cacheBytes;
    long writeBufferBytes;
    ReadMode readMode;
    Compression compression;
    String layout;
    int filterPrefixBytes;
    @Nullable Separation separation;
    List<Tweak> tweaks;
    Map<String, String> options;

    Draft(EngineSettings from) {
      cacheBytes = from.cacheBytes;
      writeBufferBytes = from.writeBufferBytes;
      readMode = from.readMode;
      compression = from.compression;
      layout = from.layout;
      filterPrefixBytes = from.filterPrefixBytes;
      separation = from.separation;
      tweaks = from.tweaks;
      options = from.options;
    }
  }
}
