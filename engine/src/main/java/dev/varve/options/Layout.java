package dev.varve.options;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a keyspace trades writing against space and reading: the kind, fanout and run count of each
 * level. A keyspace may be given another, and converges on it in the background.
 *
 * <p>The text form lists the levels from the top, as in {@code T4,T8x4,L10+,L10}:
 *
 * <ul>
 *   <li>{@code T4} is a <em>tiered</em> level with a fanout of 4 and 4 runs. What comes from above
 *       becomes a new run, so nothing is rewritten. {@code T8x4} has a fanout of 8 and 4 runs, so
 *       runs are sometimes merged within it. The first level holds flushes, one to a run.
 *   <li>{@code L10} is a <em>leveled</em> level with a fanout of 10. It has one run, and what comes
 *       from above is merged into it a key range at a time.
 *   <li>{@code +} marks the one level that occurs as often as the data needs, which may be never.
 * </ul>
 *
 * <p>Tiered levels come first, and the last level is leveled. A fanout is the size of a level over
 * that of the one above, and sizes follow from the last level. So a last level of {@code L10} keeps
 * about a tenth of its size in the level above. All levels but the first pass data down a key range
 * at a time, so a tiered one has half its runs over an average key. Levels that would hold hardly
 * more than the first are left out.
 *
 * <p>Immutable and thread-safe. Only {@link #parse} and {@link #universal(double)} throw.
 */
public final class Layout {
  private static final int MAX_LEVELS = 16;
  private static final int MAX_RUNS = 32;
  private static final double MAX_FANOUT = 1000;
  private static final Pattern LEVEL =
      Pattern.compile(
          "([TL])(\\d{1,6}(?:\\.\\d{1,6})?)(?:x(\\d{1,6}))?(\\+)?", Pattern.CASE_INSENSITIVE);

  /**
   * What a level does with the data that arrives from above.
   *
   * <p>Thread-safe. Only {@code valueOf} throws, as in any enum. More constants may be added.
   */
  public enum Kind {
    /** Keeps it as a run of its own. */
    TIERED,
    /** Merges it into its one run. */
    LEVELED
  }

  /** One level of a layout. Immutable and thread-safe, and no method throws. */
  public static final class Level {
    private final Kind kind;
    private final double fanout;
    private final int runs;
    private final boolean repeats;

    private Level(Kind kind, double fanout, int runs, boolean repeats) {
      this.kind = kind;
      this.fanout = fanout;
      this.runs = runs;
      this.repeats = repeats;
    }

    /** Whether it is tiered or leveled. */
    public Kind kind() {
      return kind;
    }

    /** Its size over that of the level above; for the first level, over that of a flush. */
    public double fanout() {
      return fanout;
    }

    /** How many runs lie over a key when the level is full. */
    public int runs() {
      return runs;
    }

    /** Whether it occurs as often as the data needs. */
    public boolean repeats() {
      return repeats;
    }

    /** Whether the other is a level with the same text form. */
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Level level
          && kind == level.kind
          && fanout == level.fanout
          && runs == level.runs
          && repeats == level.repeats;
    }

    /** A hash of the text form. */
    @Override
    public int hashCode() {
      return toString().hashCode();
    }

    /** The text form. */
    @Override
    public String toString() {
      return (kind == Kind.TIERED ? "T" : "L")
          + BigDecimal.valueOf(fanout).stripTrailingZeros().toPlainString()
          + (kind == Kind.TIERED && runs != fanout ? "x" + runs : "")
          + (repeats ? "+" : "");
    }
  }

  private final List<Level> levels;
  private final boolean adapts;

  private Layout(List<Level> levels, boolean adapts) {
    this.levels = levels;
    this.adapts = adapts;
  }

  /**
   * The default: {@link #hybrid}, but where cursors keep seeking through several runs, those are
   * merged early. That happens once the seeks have spent as much time on them as the merge takes.
   * From an open on, it rewrites at most twice the keyspace and three times what is flushed.
   *
   * <p>These merges come after all others and never slow writers, but {@code Store.awaitCompaction}
   * waits for them. Gets cause none, since filters let them skip the runs.
   */
  public static Layout adaptive() {
    return new Layout(hybrid().levels, true);
  }

  /** Three tiered levels over leveled ones, with about eight runs over any key. */
  public static Layout hybrid() {
    return parse("T6,T6,T4,L8+,L8");
  }

  /** As RocksDB's default: the least space and the fewest runs, for the most writing. */
  public static Layout leveled() {
    return parse("T4,L10+,L10");
  }

  /** {@link #universal(double)} with a bound of 2. */
  public static Layout universal() {
    return universal(2);
  }

  /**
   * Tiered throughout, above a last level that is rewritten only to keep within a space bound.
   *
   * @param maxSpaceAmplification the most that all levels beneath the first take once compaction
   *     has settled, over the last: from 1.01 to 2.3
   * @throws IllegalArgumentException if it is out of range
   */
  public static Layout universal(double maxSpaceAmplification) {
    if (!(maxSpaceAmplification >= 1.01 && maxSpaceAmplification <= 2.3)) {
      throw new IllegalArgumentException(
          "The space amplification must be from 1.01 to 2.3, not " + maxSpaceAmplification);
    }
    // The levels above the lowest tiered one add 1/4 + 1/16 + ... = 1/3 to its size.
    double fanout = (1 + 1.0 / 3) / (maxSpaceAmplification - 1);
    return parse("T4,T4+,L" + Math.ceil(fanout * 100) / 100);
  }

  /** Tiered above a leveled last level, all at a fanout of 10, as in the Dostoevsky paper. */
  public static Layout lazyLeveling() {
    return parse("T10,T10+,L10");
  }

  /**
   * Reads the text form, or the name of a preset: {@code adaptive}, {@code hybrid}, {@code
   * leveled}, {@code universal} or {@code lazy-leveling}. Letter case and spaces around a level do
   * not matter.
   *
   * @throws IllegalArgumentException with what is wrong
   * @throws NullPointerException if the text is null
   */
  public static Layout parse(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "adaptive" -> adaptive();
      case "hybrid" -> hybrid();
      case "leveled" -> leveled();
      case "universal" -> universal();
      case "lazy-leveling" -> lazyLeveling();
      default -> parseLevels(text);
    };
  }

  /**
   * The levels, from the top.
   *
   * <p>A keyspace may use fewer. A level that would save less writing than it costs is left out,
   * and a leveled one right beneath the first is enlarged if that saves writing.
   */
  public List<Level> levels() {
    return levels;
  }

  /** Whether it is {@link #adaptive}. Any other layout stays as it is, whatever the reads. */
  public boolean adapts() {
    return adapts;
  }

  /** Whether the other is a layout with the same text form. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Layout layout
        && levels.equals(layout.levels)
        && adapts == layout.adapts;
  }

  /** A hash of the levels. */
  @Override
  public int hashCode() {
    return levels.hashCode();
  }

  /** The text form, which {@link #parse} reads back. */
  @Override
  public String toString() {
    return adapts
        ? "adaptive"
        : levels.stream().map(Level::toString).collect(Collectors.joining(","));
  }

  private static Layout parseLevels(String text) {
    List<Level> levels =
        Stream.of(text.split(",", -1)).map(level -> parseLevel(text, level.strip())).toList();
    Level first = levels.getFirst();
    Level last = levels.getLast();
    require(levels.size() <= MAX_LEVELS, text, "it has more than " + MAX_LEVELS + " levels");
    require(first.kind == Kind.TIERED, text, "the first level must be tiered");
    require(first.runs == first.fanout, text, "the first level must have a run for each flush");
    require(last.kind == Kind.LEVELED, text, "the last level must be leveled");
    require(
        levels.stream()
            .dropWhile(level -> level.kind == Kind.TIERED)
            .allMatch(level -> level.kind == Kind.LEVELED),
        text,
        "tiered levels must come before leveled ones");
    require(
        !first.repeats && !last.repeats && levels.stream().filter(Level::repeats).count() <= 1,
        text,
        "only one level can repeat, and neither the first nor the last");
    return new Layout(levels, false);
  }

  private static Level parseLevel(String layout, String text) {
    Matcher parts = LEVEL.matcher(text);
    require(
        parts.matches(),
        layout,
        "expected adaptive, hybrid, leveled, universal, lazy-leveling, or levels as in T4,T8x4,L10+,L10");
    boolean tiered = parts.group(1).equalsIgnoreCase("T");
    double fanout = Double.parseDouble(parts.group(2));
    int runs =
        parts.group(3) != null ? Integer.parseInt(parts.group(3)) : tiered ? (int) fanout : 1;
    require(
        fanout > 1 && fanout <= MAX_FANOUT, layout, text + " needs a fanout above 1, up to 1000");
    require(tiered || runs == 1, layout, text + " is leveled, and so has one run");
    require(
        !tiered || (runs >= 2 && runs <= Math.min(fanout, MAX_RUNS)),
        layout,
        text + " needs from 2 to " + MAX_RUNS + " runs, and no more than its fanout");
    return new Level(tiered ? Kind.TIERED : Kind.LEVELED, fanout, runs, parts.group(4) != null);
  }

  private static void require(boolean holds, String layout, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException("'" + layout + "' is not a layout: " + otherwise);
    }
  }
}
