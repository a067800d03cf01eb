package dev.varve.bench.dbbench;

import dev.varve.bench.BenchException;
import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.Knobs;
import dev.varve.bench.engine.MergeOperator;
import dev.varve.bench.engine.Separation;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.engine.VarveLimits;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.ReadMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns db_bench's flags into the settings of either engine. */
final class StoreFlags {
  private static final long MIB = 1 << 20;

  private final boolean isVarve;
  private final Flags flags;
  private final Consumer<String> notes;

  StoreFlags(EngineKind engine, Flags flags, Consumer<String> notes) {
    this.isVarve = engine == EngineKind.VARVE;
    this.flags = flags;
    // RocksDB's own options override whatever is moved into Varve's range here.
    this.notes = isVarve ? notes : _ -> {};
  }

  EngineSettings settings(int valueBytes) {
    EngineSettings shared = shared(valueBytes);
    if (!isVarve) {
      boolean fits = memoryBytes(shared) == (double) shared.memoryBytes();
      return shared.withOptions(
          RocksDbFlags.options(flags, flags.integer("cache_size", 8 * MIB), fits));
    }
    return flags.isOn("disable_auto_compactions", false)
        ? shared.withOptions(Map.of("automatic_compaction", "false"))
        : shared;
  }

  /** What the engine has for its cache and write buffers. */
  double memoryBytes(EngineSettings settings) {
    return isVarve
        ? (double) settings.memoryBytes()
        : Math.max(0, flags.integer("cache_size", 8 * MIB))
            + (double) flags.integer("write_buffer_size", 64 * MIB)
                * flags.integer("max_write_buffer_number", 2);
  }

  String codec(EngineSettings settings) {
    return isVarve ? Labels.of(settings.compression()) : flags.text("compression_type", "lz4");
  }

  private EngineSettings shared(int valueBytes) {
    long writeBufferBytes = nearest("write_buffer_size", 64 * MIB, 64 << 10, 4096 * MIB);
    Knobs knobs = knobs(writeBufferBytes);
    long roomForCache = VarveLimits.MAX_BUDGET_BYTES - knobs.writeBuffers() * writeBufferBytes;
    Knobs.Levels levels = knobs.levels();
    List<Tweak> tweaks = new ArrayList<>();
    addIf(flags.isOn("block_align", false), Tweak.ALIGNED_BLOCKS, tweaks);
    addIf(!flags.isOn("verify_checksum", true), Tweak.NO_CHECKSUMS, tweaks);
    addIf(flags.isOn("cache_index_and_filter_blocks", false), Tweak.CACHED_METADATA, tweaks);
    addIf(knobs.filterBitsPerKey() == 0, Tweak.NO_FILTERS, tweaks);
    addIf(flags.isOn("optimize_filters_for_hits", false), Tweak.NO_LAST_LEVEL_FILTERS, tweaks);
    addIf(flags.isOn("readonly", false), Tweak.READ_ONLY, tweaks);
    addIf(flags.isOn("multiread_batched", false), Tweak.BATCHED_GETS, tweaks);
    addIf(flags.isOn("optimistic_transaction_db", false), Tweak.TRANSACTIONS, tweaks);
    if (flags.isOn("transaction_db", false)) {
      tweaks.add(Tweak.LOCKING_TRANSACTIONS);
      notes.accept("Varve takes no locks, so --transaction_db means optimistic transactions");
    }
    boolean syncs = flags.isOn("sync", false);
    if (syncs && !knobs.hasLog()) {
      throw new BenchException("--sync needs the log, which --disable_wal turns off");
    }
    return new EngineSettings(
        Math.max(0, nearest("cache_size", 8 * MIB, Long.MIN_VALUE, roomForCache)),
        writeBufferBytes,
        readMode(),
        compression(),
        syncs ? Durability.POWER_LOSS : Durability.PROCESS_CRASH,
        levels == null ? EngineSettings.DEFAULT_LAYOUT : levels.layout().toString(),
        flags.integer("compaction_readahead_size", 0) == 0
            ? null
            : (int) nearest("compaction_readahead_size", 0, 4 << 10, 256 << 10),
        (int) nearest("prefix_size", 0, 0, VarveLimits.MAX_FILTER_PREFIX_BYTES),
        separation(valueBytes),
        tweaks,
        knobs,
        Map.of());
  }

  private Knobs knobs(long writeBufferBytes) {
    Knobs usual = Knobs.USUAL;
    long mostBuffers = Math.min(1024, VarveLimits.MAX_BUDGET_BYTES / writeBufferBytes);
    return new Knobs(
        (int) nearest("block_size", usual.blockBytes(), 64, 64 << 10),
        (int) Math.max(0, nearest("bloom_bits", usual.filterBitsPerKey(), Long.MIN_VALUE, 32)),
        nearest("target_file_size_base", 64 * MIB, 256, 4096 * MIB),
        (int) nearest("max_write_buffer_number", 2, 2, mostBuffers),
        flags.has("max_background_jobs")
            ? (int) nearest("max_background_jobs", 2, 2, 512) / 2
            : null,
        Math.clamp(flags.integer("min_level_to_compress", 0), 0, 15),
        !flags.isOn("disable_wal", false),
        mergeOperator(),
        levels());
  }

  /** Null unless some flag asks for a shape, so that each engine keeps its own. */
  private Knobs.@Nullable Levels levels() {
    long style = flags.integer("compaction_style", 0);
    if (style == 1) {
      long percent = nearest("universal_max_size_amplification_percent", 100, 1, 130);
      return new Knobs.Levels(true, 4, 10, (int) percent);
    } else if (style != 0) {
      flags.disregard("compaction_style");
      return null;
    }
    String trigger = "level0_file_num_compaction_trigger";
    String multiplier = "max_bytes_for_level_multiplier";
    double fanout = flags.decimal(multiplier, 10);
    if (!isVarve && fanout > 0) {
      fanout = Math.clamp(fanout, 2, 1000);
    } else if (!(fanout > 1 && fanout <= 1000)) {
      throw new BenchException("--" + multiplier + " must be above 1, and at most 1000");
    }
    return Stream.of("compaction_style", trigger, multiplier).anyMatch(flags::has)
        ? new Knobs.Levels(false, (int) nearest(trigger, 4, 2, 32), fanout, 0)
        : null;
  }

  private ReadMode readMode() {
    boolean direct = flags.isOn("use_direct_reads", false);
    boolean mapped = flags.isOn("mmap_read", false);
    if (direct && mapped) {
      throw new BenchException("--use_direct_reads and --mmap_read exclude each other");
    }
    return direct ? ReadMode.DIRECT : mapped ? ReadMode.MAPPED : ReadMode.BUFFERED;
  }

  private Compression compression() {
    String name = flags.text("compression_type", "lz4").toLowerCase(Locale.ROOT);
    return switch (name) {
      case "none" -> Compression.NONE;
      case "lz4" -> Compression.LZ4;
      case "zstd" -> Compression.ZSTD;
      case "snappy", "zlib", "bzip2", "lz4hc", "xpress" -> {
        notes.accept("Varve has no " + name + ", so --compression_type is lz4");
        yield Compression.LZ4;
      }
      default -> throw new BenchException("unknown --compression_type '" + name + "'");
    };
  }

  /** All values have one size, so either all are separated or none. */
  private @Nullable Separation separation(int valueBytes) {
    long least = Math.max(VarveLimits.MIN_SEPARATED_BYTES, flags.integer("min_blob_size", 0));
    return flags.isOn("enable_blob_files", false) && valueBytes >= least
        ? new Separation(valueBytes, KeyspaceOptions.defaults().garbageThreshold(), 0.25)
        : null;
  }

  private @Nullable MergeOperator mergeOperator() {
    String name = flags.text("merge_operator", "");
    return name.isEmpty()
        ? null
        : Stream.of(MergeOperator.values())
            .filter(operator -> operator.label().equals(name))
            .findAny()
            .orElseThrow(() ->
                new BenchException(
                    "--merge_operator must be put, max, stringappend or uint64add, not '"
                        + name
                        + "'"));
  }

  /** A value that RocksDB would take is moved into Varve's range. */
  private long nearest(String name, long usual, long min, long max) {
    long asked = flags.integer(name, usual);
    long taken = Math.clamp(asked, min, max);
    if (taken != asked) {
      notes.accept("--%s is %d, the nearest to %d that Varve takes".formatted(name, taken, asked));
    }
    return taken;
  }

  private static void addIf(boolean wanted, Tweak tweak, List<Tweak> tweaks) {
    if (wanted) {
      tweaks.add(tweak);
    }
  }
}
