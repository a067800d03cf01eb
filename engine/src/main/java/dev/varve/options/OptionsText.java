package dev.varve.options;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The text form of {@link KeyspaceOptions}, which the manifest stores too. */
final class OptionsText {
  /** One name. {@code show} gives null while the setting has its default. */
  private record Setting<T>(
      String name, Function<T, @Nullable Object> show, BiFunction<T, String, T> read) {}

  private OptionsText() {}

  static String of(KeyspaceOptions options) {
    StringJoiner text = new StringJoiner(" ");
    for (Setting<KeyspaceOptions> setting : settings()) {
      Object value = setting.show().apply(options);
      if (value != null) {
        text.add(setting.name() + "=" + value);
      }
    }
    return text.toString();
  }

  static KeyspaceOptions parse(String text) {
    Map<String, String> given = new LinkedHashMap<>();
    for (String pair : text.isBlank() ? new String[0] : text.strip().split("\\s+", -1)) {
      int equals = pair.indexOf('=');
      require(equals > 0, "'" + pair + "' is not of the form name=value");
      String name = pair.substring(0, equals).toLowerCase(Locale.ROOT);
      require(given.put(name, pair.substring(equals + 1)) == null, name + " is given twice");
    }
    KeyspaceOptions options = KeyspaceOptions.defaults();
    for (Setting<KeyspaceOptions> setting : settings()) {
      String value = given.remove(setting.name());
      require(
          value == null || !value.matches(".*[,;][\\w-]+=.*"),
          "Separate options with spaces, unlike in " + setting.name() + "=" + value);
      try {
        options = value == null ? options : setting.read().apply(options, value);
      } catch (NumberFormatException e) {
        throw new IllegalArgumentException(setting.name() + " cannot be '" + value + "'", e);
      }
    }
    require(
        given.isEmpty(),
        "There is no option "
            + String.join(" or ", given.keySet())
            + ". The options are "
            + settings().stream().map(Setting::name).collect(joining(", ")));
    return options;
  }

  private static List<Setting<KeyspaceOptions>> settings() {
    List<Setting<KeyspaceOptions>> all = new ArrayList<>();
    all.add(
        new Setting<>(
            "compression",
            it -> it.compressionPerLevel().stream().map(OptionsText::nameOf).collect(joining(",")),
            (it, text) ->
                it.withCompressionPerLevel(
                    Stream.of(text.split(",", -1)).map(OptionsText::compression).toList())));
    all.add(
        new Setting<>(
            "compression-level",
            it -> it.compressionLevel().isPresent() ? it.compressionLevel().getAsInt() : null,
            (it, text) -> it.withCompressionLevel(Integer.parseInt(text))));
    all.add(
        new Setting<>(
            "layout", it -> nameOf(it.layout()), (it, text) -> it.withLayout(Layout.parse(text))));
    all.add(
        new Setting<>(
            "min-separated-bytes",
            it -> it.minSeparatedBytes().isPresent() ? it.minSeparatedBytes().getAsInt() : null,
            (it, text) -> it.withValueSeparation(Integer.parseInt(text))));
    all.add(
        new Setting<>(
            "garbage-threshold",
            it -> it.minSeparatedBytes().isPresent() ? it.garbageThreshold() : null,
            (it, text) -> {
              require(
                  it.minSeparatedBytes().isPresent(),
                  "garbage-threshold needs min-separated-bytes");
              return it.withValueSeparation(
                  it.minSeparatedBytes().getAsInt(), Double.parseDouble(text));
            }));
    all.add(
        new Setting<>(
            "prefix-filter-bytes",
            it -> it.prefixFilterBytes() > 0 ? it.prefixFilterBytes() : null,
            (it, text) -> it.withPrefixFilter(Integer.parseInt(text))));
    all.add(
        new Setting<>(
            "merger",
            it ->
                it.mergerName()
                    .map(name -> URLEncoder.encode(name, UTF_8).replace("%3A", ":"))
                    .orElse(null),
            (it, text) -> it.withMergerNamed(URLDecoder.decode(text, UTF_8))));
    // A tuning of its own replaces the store's, even if all its values are the defaults.
    all.add(
        new Setting<>(
            "tuning",
            it -> it.tuning().isPresent() ? "own" : null,
            (it, text) -> {
              require(text.equalsIgnoreCase("own"), "tuning can only be 'own', not '" + text + "'");
              return it.withTuning(Tuning.defaults());
            }));
    for (Setting<Tuning> knob : knobs()) {
      all.add(
          new Setting<>(
              knob.name(),
              it -> it.tuning().map(knob.show()).orElse(null),
              (it, text) ->
                  it.withTuning(knob.read().apply(it.tuning().orElse(Tuning.defaults()), text))));
    }
    return all;
  }

  private static List<Setting<Tuning>> knobs() {
    return List.of(
        knob("block-bytes", Tuning::blockBytes, Integer::valueOf, Tuning::withBlockBytes),
        knob(
            "filter-bits-per-key",
            Tuning::filterBitsPerKey,
            Integer::valueOf,
            Tuning::withFilterBitsPerKey),
        new Setting<>(
            "write-buffer-bytes",
            it -> it.derivesWriteBufferBytes() ? null : it.writeBufferBytes(),
            (it, text) -> it.withWriteBufferBytes(Long.parseLong(text))),
        new Setting<>(
            "table-bytes",
            it -> it.derivesTableBytes() ? null : it.tableBytes(),
            (it, text) -> it.withTableBytes(Long.parseLong(text))),
        knob(
            "compaction-read-bytes",
            Tuning::compactionReadBytes,
            Integer::valueOf,
            Tuning::withCompactionReadBytes),
        knob(
            "checksum-verification",
            Tuning::verifiesChecksums,
            OptionsText::flag,
            Tuning::withChecksumVerification),
        knob(
            "pinned-metadata", Tuning::pinsMetadata, OptionsText::flag, Tuning::withPinnedMetadata),
        knob("aligned-blocks", Tuning::alignsBlocks, OptionsText::flag, Tuning::withAlignedBlocks),
        knob("even-filters", Tuning::hasEvenFilters, OptionsText::flag, Tuning::withEvenFilters),
        knob(
            "last-level-filters",
            Tuning::hasLastLevelFilters,
            OptionsText::flag,
            Tuning::withLastLevelFilters),
        knob(
            "automatic-compaction",
            Tuning::compactsAutomatically,
            OptionsText::flag,
            Tuning::withAutomaticCompaction));
  }

  private static <V> Setting<Tuning> knob(
      String name,
      Function<Tuning, V> get,
      Function<String, V> read,
      BiFunction<Tuning, V, Tuning> set) {
    return new Setting<>(
        name,
        it -> get.apply(it).equals(get.apply(Tuning.defaults())) ? null : get.apply(it),
        (it, text) -> set.apply(it, read.apply(text)));
  }

  private static String nameOf(Layout layout) {
    return Stream.of("hybrid", "leveled", "universal", "lazy-leveling")
        .filter(preset -> Layout.parse(preset).equals(layout))
        .findFirst()
        .orElseGet(layout::toString);
  }

  private static String nameOf(Compression compression) {
    return compression.name().toLowerCase(Locale.ROOT);
  }

  private static Compression compression(String name) {
    return Stream.of(Compression.values())
        .filter(it -> it.name().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "compression must be none, lz4 or zstd, not '" + name + "'"));
  }

  private static boolean flag(String text) {
    require(text.matches("(?i)on|off|true|false"), "Expected on or off, not '" + text + "'");
    return text.matches("(?i)on|true");
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
