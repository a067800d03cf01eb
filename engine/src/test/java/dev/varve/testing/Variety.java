package dev.varve.testing;

import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Tuning;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Seeded choices among the options that change where data lies, and never what a read gives. */
public final class Variety {
  private static final List<Layout> PRESETS =
      List.of(Layout.adaptive(), Layout.leveled(), Layout.universal(), Layout.lazyLeveling());

  private final RandomGenerator random;

  public Variety(RandomGenerator random) {
    this.random = random;
  }

  /** Any layout and codecs. Two of three separate their values, from one of the given sizes. */
  public KeyspaceOptions keyspace(Integer... minSeparatedBytes) {
    KeyspaceOptions options =
        KeyspaceOptions.defaults()
            .withLayout(layout())
            .withCompressionPerLevel(
                Stream.generate(() -> oneOf(Compression.values()))
                    .limit(oneOf(1, 1, 2, 4))
                    .toList());
    return random.nextInt(3) == 0
        ? options
        : options.withValueSeparation(oneOf(minSeparatedBytes), oneOf(0.01, 0.1, 0.3, 0.9));
  }

  /** Varies how tables are laid out and read, and leaves their sizes alone. */
  public Tuning vary(Tuning sizes) {
    return sizes
        .withAlignedBlocks(random.nextInt(3) == 0)
        .withEvenFilters(random.nextBoolean())
        .withLastLevelFilters(random.nextInt(3) > 0)
        .withCompactionReadBytes(oneOf(4 << 10, 10_000, sizes.compactionReadBytes()));
  }

  /** A preset, or more often one whose fanouts are so low that a little data fills many levels. */
  public Layout layout() {
    if (random.nextInt(4) == 0) {
      return PRESETS.get(random.nextInt(PRESETS.size()));
    }
    List<String> levels = new ArrayList<>(List.of(oneOf("T2", "T2", "T3")));
    for (int left = oneOf(0, 1, 1, 2, 3); left > 0; left--) {
      levels.add(oneOf("T2", "T3", "T3x2", "T4.5x2", "T8"));
    }
    for (int left = oneOf(1, 1, 2); left > 0; left--) {
      levels.add(oneOf("L1.01", "L1.5", "L1.5", "L2", "L2", "L3", "L1000"));
    }
    if (levels.size() > 2 && random.nextBoolean()) {
      int repeating = random.nextInt(1, levels.size() - 1);
      levels.set(repeating, levels.get(repeating) + "+");
    }
    return Layout.parse(String.join(",", levels));
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
