package dev.varve.bench.engine;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.BenchException;
import dev.varve.bench.Labels;
import dev.varve.options.Budget;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One of Varve's options by name, for {@code --option}. The name is that of its {@code with}
 * method. Another distribution may lack the method, and the option is then left out.
 */
record VarveOption(
    String name, BiFunction<Options, String, Options> setter, Function<Options, ?> getter) {
  /**
   * These are lambdas, because a reference to a method that another version lacks would keep this
   * class from loading.
   */
  private static final List<VarveOption> ALL =
      List.of(
          new VarveOption(
              "threads",
              (o, v) -> o.withBudget(o.budget().withThreads(Integer.parseInt(v))),
              o -> o.budget().threads()),
          new VarveOption(
              "budget",
              (o, v) ->
                  o.withBudget(Budget.ofBytes(Long.parseLong(v)).withThreads(o.budget().threads())),
              o -> o.budget().bytes()),
          new VarveOption(
              "read_mode",
              (o, v) -> o.withReadMode(constant(ReadMode.class, v)),
              o -> o.readMode()),
          new VarveOption("log", (o, v) -> isTrue(v) ? o : o.withoutLog(), o -> o.hasLog()),
          ofKeyspace("layout", (k, v) -> k.withLayout(Layout.parse(v)), k -> k.layout()),
          ofKeyspace(
              "compression",
              (k, v) -> k.withCompression(constant(Compression.class, v)),
              k -> k.compression()),
          ofKeyspace(
              "value_separation",
              (k, v) -> k.withValueSeparation(Integer.parseInt(v), k.garbageThreshold()),
              k -> k.minSeparatedBytes().orElse(0)),
          ofKeyspace(
              "prefix_filter",
              (k, v) -> k.withPrefixFilter(Integer.parseInt(v)),
              k -> k.prefixFilterBytes()),
          ofTuning(
              "block_bytes", (t, v) -> t.withBlockBytes(Integer.parseInt(v)), t -> t.blockBytes()),
          ofTuning(
              "filter_bits_per_key",
              (t, v) -> t.withFilterBitsPerKey(Integer.parseInt(v)),
              t -> t.filterBitsPerKey()),
          ofTuning(
              "write_buffer_bytes",
              (t, v) -> t.withWriteBufferBytes(Long.parseLong(v)),
              t -> t.writeBufferBytes()),
          ofTuning(
              "table_bytes", (t, v) -> t.withTableBytes(Long.parseLong(v)), t -> t.tableBytes()),
          ofTuning(
              "compaction_read_bytes",
              (t, v) -> t.withCompactionReadBytes(Integer.parseInt(v)),
              t -> t.compactionReadBytes()),
          ofTuning(
              "checksum_verification",
              (t, v) -> t.withChecksumVerification(isTrue(v)),
              t -> t.verifiesChecksums()),
          ofTuning(
              "pinned_metadata", (t, v) -> t.withPinnedMetadata(isTrue(v)), t -> t.pinsMetadata()),
          ofTuning(
              "aligned_blocks", (t, v) -> t.withAlignedBlocks(isTrue(v)), t -> t.alignsBlocks()),
          ofTuning(
              "automatic_compaction",
              (t, v) -> t.withAutomaticCompaction(isTrue(v)),
              t -> t.compactsAutomatically()),
          ofTuning("even_filters", (t, v) -> t.withEvenFilters(isTrue(v)), t -> t.hasEvenFilters()),
          ofTuning(
              "last_level_filters",
              (t, v) -> t.withLastLevelFilters(isTrue(v)),
              t -> t.hasLastLevelFilters()));

  /** Changes nothing if there is no such option. */
  static Options apply(Options options, String name, String value) {
    try {
      return ALL.stream()
          .filter(option -> option.name.equals(name))
          .findFirst()
          .map(option -> option.setter.apply(options, value))
          .orElse(options);
    } catch (NoSuchMethodError lacking) {
      return options;
    } catch (IllegalArgumentException e) {
      throw new BenchException(
          "the option " + name + " cannot be '" + value + "': " + e.getMessage(), e);
    }
  }

  static Map<String, String> valuesIn(Options options) {
    Map<String, String> values = new TreeMap<>();
    for (VarveOption option : ALL) {
      try {
        Object value = option.getter.apply(options);
        values.put(
            option.name,
            value instanceof Enum<?> constant ? Labels.of(constant) : String.valueOf(value));
      } catch (NoSuchMethodError lacking) {
        // This version lacks the option, so it is not listed.
      }
    }
    return values;
  }

  private static VarveOption ofKeyspace(
      String name,
      BiFunction<KeyspaceOptions, String, KeyspaceOptions> setter,
      Function<KeyspaceOptions, ?> getter) {
    Function<Options, KeyspaceOptions> own =
        options -> requireNonNull(options.keyspaces().get(VarveOptions.KEYSPACE));
    return new VarveOption(
        name,
        (options, value) ->
            options.withKeyspace(VarveOptions.KEYSPACE, setter.apply(own.apply(options), value)),
        own.andThen(getter));
  }

  private static VarveOption ofTuning(
      String name, BiFunction<Tuning, String, Tuning> setter, Function<Tuning, ?> getter) {
    return new VarveOption(
        name,
        (options, value) -> options.withTuning(setter.apply(options.tuning(), value)),
        options -> getter.apply(options.tuning()));
  }

  private static <E extends Enum<E>> E constant(Class<E> type, String label) {
    return Enum.valueOf(type, label.toUpperCase(Locale.ROOT));
  }

  static boolean isTrue(String value) {
    return switch (value) {
      case "true", "1" -> true;
      case "false", "0" -> false;
      default -> throw new IllegalArgumentException("it is true or false");
    };
  }
}
