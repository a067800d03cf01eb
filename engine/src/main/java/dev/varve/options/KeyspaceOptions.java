package dev.varve.options;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.spi.Merger;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one keyspace. The store records them, and uses those until others are given.
 * Apart from the merger, they may change at any time.
 *
 * <p>Immutable and thread-safe: a method that changes a setting returns a copy. Every method throws
 * {@code NullPointerException} for a null argument.
 */
public final class KeyspaceOptions {
  private static final String BUILT_IN_PREFIX = "varve.";
  private static final int MAX_PREFIX_BYTES = 1024;
  private static final int MAX_COMPRESSION_LEVEL = 19;
  private static final int MIN_SEPARATED_BYTES = 32;
  private static final double DEFAULT_GARBAGE_THRESHOLD = 0.2;
  private static final KeyspaceOptions DEFAULTS = new KeyspaceOptions();

  // Set only on a copy, before it is returned.
  private List<Compression> compressionPerLevel = List.of(Compression.LZ4);
  private OptionalInt compressionLevel = OptionalInt.empty();
  private Layout layout = Layout.adaptive();
  private @Nullable Tuning tuning;
  private @Nullable Merger merger;
  private @Nullable String mergerName;
  private int prefixFilterBytes;
  private OptionalInt minSeparatedBytes = OptionalInt.empty();
  private double garbageThreshold = DEFAULT_GARBAGE_THRESHOLD;

  private KeyspaceOptions() {}

  /**
   * LZ4, the adaptive layout and the store's tuning; no merger, prefix filter or value separation.
   */
  public static KeyspaceOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Reads what {@link #toString} prints, such as {@code compression=zstd layout=leveled}. Settings
   * that are left out have their defaults. Of a merger that is not built in, only the {@linkplain
   * #mergerName name} is read.
   *
   * @throws IllegalArgumentException with what is wrong
   */
  public static KeyspaceOptions parse(String text) {
    return OptionsText.parse(text);
  }

  /** How files written from now on are compressed, at every level. */
  public KeyspaceOptions withCompression(Compression compression) {
    return withCompressionPerLevel(List.of(requireNonNull(compression, "compression")));
  }

  /**
   * How files written from now on are compressed, from the top. The last entry is for the last
   * level, bulk loads and separated values. The others are for the levels in use above it, the last
   * of them repeating. So {@code NONE, LZ4, ZSTD} leaves flushes as they are, and has zstd for the
   * last level alone.
   *
   * <p>A flush that overlaps no older data goes to the last level, and is compressed as that is.
   *
   * @throws IllegalArgumentException if the list is empty
   */
  public KeyspaceOptions withCompressionPerLevel(List<Compression> fromTop) {
    List<Compression> codecs = List.copyOf(fromTop);
    if (codecs.isEmpty()) {
      throw new IllegalArgumentException("The list of compressions is empty");
    }
    return with(copy -> copy.compressionPerLevel = codecs);
  }

  /**
   * How hard the codecs try on files written from now on. A higher level takes less space and slows
   * flushes and compactions, but not reads. By default zstd has 3 and LZ4 has 1. LZ4 changes to its
   * high compressor at 3, and gains nothing above 12.
   *
   * @throws IllegalArgumentException unless the level is from 1 to 19
   */
  public KeyspaceOptions withCompressionLevel(int level) {
    if (level < 1 || level > MAX_COMPRESSION_LEVEL) {
      throw new IllegalArgumentException(
          "The compression level must be from 1 to " + MAX_COMPRESSION_LEVEL + ", not " + level);
    }
    return with(copy -> copy.compressionLevel = OptionalInt.of(level));
  }

  /** The shape that compaction keeps the keyspace in. */
  public KeyspaceOptions withLayout(Layout layout) {
    return with(copy -> copy.layout = requireNonNull(layout, "layout"));
  }

  /**
   * {@link #withValueSeparation(int, double)} with a garbage threshold of 0.2.
   *
   * @throws IllegalArgumentException if the size is below 32
   */
  public KeyspaceOptions withValueSeparation(int minValueBytes) {
    return withValueSeparation(minValueBytes, DEFAULT_GARBAGE_THRESHOLD);
  }

  /**
   * Keeps values of at least {@code minValueBytes} in blob files, which compaction does not
   * rewrite. Such a value is read apart from its key, and cached by itself.
   *
   * <p>Values are separated when they are flushed, and are compressed one by one. Merge operands
   * are never separated, and bulk-loaded values only when a compaction rewrites them. A value
   * counts as dead only once compaction has met its replacement, so the layout's own space comes on
   * top.
   *
   * <p>Each table may refer to about 512 blob files. From some tens of gigabytes of uniform writes
   * on, compaction therefore copies some values even if there is no garbage.
   *
   * @param garbageThreshold the dead share of the blob files above which the emptiest of them are
   *     rewritten. They then take up to {@code 1 / (1 - threshold)} times their live size, and a
   *     value is written at most {@code 1 / threshold} times on average
   * @throws IllegalArgumentException if the size is below 32, or the threshold not from 0.01 to 0.9
   */
  public KeyspaceOptions withValueSeparation(int minValueBytes, double garbageThreshold) {
    if (minValueBytes < MIN_SEPARATED_BYTES) {
      throw new IllegalArgumentException(
          "Separated values must have at least "
              + MIN_SEPARATED_BYTES
              + " bytes, not "
              + minValueBytes);
    }
    if (!(garbageThreshold >= 0.01 && garbageThreshold <= 0.9)) {
      throw new IllegalArgumentException(
          "The garbage threshold must be from 0.01 to 0.9, not " + garbageThreshold);
    }
    return with(copy -> {
      copy.minSeparatedBytes = OptionalInt.of(minValueBytes);
      copy.garbageThreshold = garbageThreshold;
    });
  }

  /**
   * Keeps all values in the tables, as by default. Compaction takes back those that were separated.
   */
  public KeyspaceOptions withoutValueSeparation() {
    return with(copy -> {
      copy.minSeparatedBytes = OptionalInt.empty();
      copy.garbageThreshold = DEFAULT_GARBAGE_THRESHOLD;
    });
  }

  /** Replaces the store's tuning for this keyspace. */
  public KeyspaceOptions withTuning(Tuning tuning) {
    return with(copy -> copy.tuning = requireNonNull(tuning, "tuning"));
  }

  /**
   * Allows {@code Keyspace.merge}. The store records the merger's name, and from then on refuses
   * another. Opened with none it finds a built-in one by name; otherwise it keeps the operands, and
   * calls that need the merger throw.
   *
   * @throws IllegalArgumentException if the merger's name is empty or not valid Unicode, or starts
   *     with {@code varve.} and the merger is not built in
   */
  public KeyspaceOptions withMerger(Merger merger) {
    String name = requireNonNull(merger, "merger").name();
    if (name.isEmpty() || !UTF_8.newEncoder().canEncode(name)) {
      throw new IllegalArgumentException("A merger needs a name, in valid Unicode");
    }
    if (name.startsWith(BUILT_IN_PREFIX)
        && Merger.builtIn(name).filter(it -> it.equals(merger)).isEmpty()) {
      throw new IllegalArgumentException(
          "The name " + name + " is reserved: only built-in mergers start with " + BUILT_IN_PREFIX);
    }
    return with(copy -> {
      copy.merger = merger;
      copy.mergerName = name;
    });
  }

  /**
   * Adds the first {@code prefixBytes} bytes of each key to the filters of new tables. A cursor
   * whose whole range shares that many bytes then skips the runs that lack them. No result changes.
   *
   * @throws IllegalArgumentException unless the length is from 0, for none, to 1,024
   */
  public KeyspaceOptions withPrefixFilter(int prefixBytes) {
    if (prefixBytes < 0 || prefixBytes > MAX_PREFIX_BYTES) {
      throw new IllegalArgumentException(
          "A filter's prefix must have 0 to " + MAX_PREFIX_BYTES + " bytes, not " + prefixBytes);
    }
    return with(copy -> copy.prefixFilterBytes = prefixBytes);
  }

  /** The compression of the last level. */
  public Compression compression() {
    return compressionPerLevel.getLast();
  }

  /** See {@link #withCompressionPerLevel}. */
  public List<Compression> compressionPerLevel() {
    return compressionPerLevel;
  }

  /** What {@link #withCompressionLevel} has set; empty if each codec has its default. */
  public OptionalInt compressionLevel() {
    return compressionLevel;
  }

  /** See {@link #withLayout}. */
  public Layout layout() {
    return layout;
  }

  /** The size from which values are separated; empty if none are. */
  public OptionalInt minSeparatedBytes() {
    return minSeparatedBytes;
  }

  /** See {@link #withValueSeparation(int, double)}. */
  public double garbageThreshold() {
    return garbageThreshold;
  }

  /** The keyspace's own tuning; empty if it uses the store's. */
  public Optional<Tuning> tuning() {
    return Optional.ofNullable(tuning);
  }

  /** See {@link #withMerger}. */
  public Optional<Merger> merger() {
    return Optional.ofNullable(merger);
  }

  /** See {@link #withPrefixFilter}. */
  public int prefixFilterBytes() {
    return prefixFilterBytes;
  }

  /**
   * The merger's name. It is known also where {@link #merger} is empty, as in a store that was
   * opened without its merger.
   */
  public Optional<String> mergerName() {
    return Optional.ofNullable(mergerName);
  }

  /** Whether the other has the same settings. Mergers count by their names. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof KeyspaceOptions options && toString().equals(options.toString()));
  }

  /** A hash of the text form. */
  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  /** The text form: the compression, the layout, and each other setting that is not the default. */
  @Override
  public String toString() {
    return OptionsText.of(this);
  }

  KeyspaceOptions withMergerNamed(String name) {
    if (name.isEmpty()) {
      throw new IllegalArgumentException("A merger needs a name");
    }
    return with(copy -> {
      copy.merger = Merger.builtIn(name).orElse(null);
      copy.mergerName = name;
    });
  }

  private KeyspaceOptions with(Consumer<KeyspaceOptions> change) {
    KeyspaceOptions copy = new KeyspaceOptions();
    copy.compressionPerLevel = compressionPerLevel;
    copy.compressionLevel = compressionLevel;
    copy.layout = layout;
    copy.tuning = tuning;
    copy.merger = merger;
    copy.mergerName = mergerName;
    copy.prefixFilterBytes = prefixFilterBytes;
    copy.minSeparatedBytes = minSeparatedBytes;
    copy.garbageThreshold = garbageThreshold;
    change.accept(copy);
    VarHandle.storeStoreFence(); // As for final fields: no thread sees a half-made copy.
    return copy;
  }
}
