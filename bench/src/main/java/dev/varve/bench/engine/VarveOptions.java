package dev.varve.bench.engine;

import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The set-up of Varve: its defaults, apart from the settings that all engines share. */
public final class VarveOptions {
  static final String KEYSPACE = "default";

  private VarveOptions() {}

  public static Options of(EngineSettings settings) {
    Options options =
        Options.defaults()
            .withBudget(settings.budget())
            .withReadMode(settings.readMode())
            .withDurability(settings.durability())
            .withTuning(tuning(settings))
            .withKeyspace(KEYSPACE, keyspaceOptions(settings));
    options = settings.has(Tweak.READ_ONLY) ? options.readOnly() : options;
    options = settings.knobs().hasLog() ? options : options.withoutLog();
    for (Map.Entry<String, String> own : settings.options().entrySet()) {
      options = VarveOption.apply(options, own.getKey(), own.getValue());
    }
    return options;
  }

  static StoreSetUp describe(Options options, EngineSettings settings) {
    Map<String, String> values = VarveOption.valuesIn(options);
    for (String size : List.of("write_buffer_bytes", "table_bytes")) {
      if (settings.has(Tweak.DEFAULT_SIZES) && !settings.options().containsKey(size)) {
        values.put(size, "by default");
      }
    }
    String layout = values.getOrDefault("layout", "");
    String preset =
        Stream.of("hybrid", "leveled", "universal", "lazy-leveling")
            .filter(name -> Layout.parse(name).toString().equals(layout))
            .findFirst()
            .orElse(layout);
    return new StoreSetUp(preset, options.budget().threads(), values, List.of());
  }

  public static Tuning tuning(EngineSettings settings) {
    Knobs knobs = settings.knobs();
    Tuning tuning =
        Tuning.defaults()
            .withBlockBytes(knobs.blockBytes())
            .withFilterBitsPerKey(knobs.filterBitsPerKey());
    if (!settings.has(Tweak.DEFAULT_SIZES)) {
      tuning =
          tuning
              .withWriteBufferBytes(settings.writeBufferBytes())
              .withTableBytes(settings.tableBytes());
    }
    for (Tweak tweak : settings.tweaks()) {
      tuning =
          switch (tweak) {
            case ALIGNED_BLOCKS -> tuning.withAlignedBlocks(true);
            case NO_CHECKSUMS -> tuning.withChecksumVerification(false);
            case CACHED_METADATA -> tuning.withPinnedMetadata(false);
            case NO_FILTERS -> tuning.withFilterBitsPerKey(0);
            case NO_LAST_LEVEL_FILTERS -> tuning.withLastLevelFilters(false);
            default -> tuning;
          };
    }
    Integer readBytes = settings.compactionReadBytes();
    return readBytes == null ? tuning : tuning.withCompactionReadBytes(readBytes);
  }

  private static KeyspaceOptions keyspaceOptions(EngineSettings settings) {
    KeyspaceOptions options =
        KeyspaceOptions.defaults()
            .withCompressionPerLevel(settings.compressionPerLevel())
            .withPrefixFilter(settings.filterPrefixBytes());
    // The default layout is left unset, so that an older version uses its own default.
    if (!settings.layout().equals(EngineSettings.DEFAULT_LAYOUT)) {
      options = options.withLayout(Layout.parse(settings.layout()));
    }
    MergeOperator merger = settings.knobs().mergeOperator();
    options = merger == null ? options : options.withMerger(merger);
    Separation separation = settings.separation();
    return separation == null
        ? options
        : options.withValueSeparation(
            VarveLimits.MIN_SEPARATED_BYTES, separation.garbageThreshold());
  }
}
