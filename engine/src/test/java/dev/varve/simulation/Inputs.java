package dev.varve.simulation;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Limits;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.Variety;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Draws the arguments of one step from that step's own seed. */
final class Inputs {
  static final int MAX_BLOCK_BYTES = 1024;

  private static final List<String> KEYSPACES = List.of("a", "a", "a", "a", "b", "b", "c");
  private static final List<String> ODD_KEYS =
      List.of("", "\0", "\0\0", "k", "k\0", "\177", "\200", "\377", "\377\377");

  /**
   * What the data of one run is like.
   *
   * @param ascends whether keys drift upward with the steps, so that tables can move whole
   */
  record Shape(int keys, int valueBytes, double largeValueChance, boolean ascends, Mix mix) {
    static Shape draw(Inputs inputs) {
      return new Shape(
          inputs.oneOf(8, 60, 400),
          inputs.oneOf(20, 200, 600),
          inputs.oneOf(0.0, 0.01, 0.05),
          inputs.chance(0.25),
          new Mix(
              inputs.oneOf(0.0, 0.01, 0.06),
              inputs.oneOf(0.0, 0.2, 0.6),
              inputs.oneOf(0.0, 0.3, 0.3, 1.0)));
    }
  }

  /** The chances that a write deletes a range, that it merges, and that it expires. */
  record Mix(double rangeDeletes, double merges, double expiries) {
    static final Mix PLAIN = new Mix(0, 0, 0);
  }

  private final SplittableRandom random;
  private final Shape shape;
  private final int step;

  Inputs(long seed, Shape shape, int step) {
    this.random = new SplittableRandom(seed);
    this.shape = shape;
    this.step = step;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  long seed() {
    return random.nextLong();
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[below(choices.length)];
  }

  <T> T among(Collection<T> choices) {
    return List.copyOf(choices).get(below(choices.size()));
  }

  Write write() {
    String keyspace = among(KEYSPACES);
    if (chance(shape.mix().rangeDeletes())) {
      return new Write.DeleteRange(keyspace, chance(0.3) ? span() : narrowSpan());
    }
    String key = shape.ascends() && chance(0.98) ? numbered(step * 4 + below(8)) : key();
    if (Host.MERGING_KEYSPACES.contains(keyspace) && chance(shape.mix().merges())) {
      String operand = chance(0.15) ? TapeMerger.ERASE : "+" + step + "." + below(100);
      return new Write.Merge(keyspace, key, row(operand));
    }
    return putOrDelete(keyspace, key);
  }

  /** Puts and deletes for one keyspace, in key order. */
  List<Write> load() {
    String keyspace = among(KEYSPACES);
    return Stream.generate(this::key)
        .limit(1 + below(oneOf(3, 20)))
        .distinct()
        .sorted()
        .map(key -> putOrDelete(keyspace, key))
        .toList();
  }

  /** A time in milliseconds, which on the whole keeps pace with the steps. */
  long time() {
    return step + (chance(0.03) ? 100L : below(30) - 15L);
  }

  /** Some are already past, and many are equal, as operands must be to fold. */
  long expiry() {
    return (step / 20 + below(4)) * 20L;
  }

  List<String> consecutiveKeys(int count) {
    int first = number();
    return IntStream.range(first, first + count).mapToObj(Inputs::numbered).toList();
  }

  List<Write> batch() {
    return Stream.generate(this::write).limit(1 + below(oneOf(3, 12))).toList();
  }

  /** Puts and a few deletes, of keys that are neighbours or lie anywhere. */
  List<Write> bulk(String keyspace) {
    List<String> keys =
        chance(0.5) ? consecutiveKeys(8) : Stream.generate(this::key).limit(8).toList();
    return keys.stream().map(key -> putOrDelete(keyspace, key)).toList();
  }

  String key() {
    if (chance(0.04)) {
      return among(ODD_KEYS);
    }
    return numbered(number());
  }

  /** A value that does not compress. */
  String noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return Text.of(bytes);
  }

  /** It may be unbounded, empty or inverted. */
  Span span() {
    if (chance(0.25)) {
      return narrowSpan();
    }
    return chance(0.4) ? Span.ALL : new Span(oneOf(null, key(), key()), oneOf(null, key(), key()));
  }

  /** A few neighbouring keys, or those with one prefix. */
  Span narrowSpan() {
    int first = number();
    if (chance(0.4)) {
      return new Span(numbered(first), numbered(first + below(12)));
    }
    String prefix = numbered(first).substring(0, oneOf(5, 6, 6));
    int last = prefix.length() - 1;
    return new Span(prefix, prefix.substring(0, last) + (char) (prefix.charAt(last) + 1));
  }

  /** Sizes so small that a few hundred writes build several levels. */
  Options options() {
    Options options =
        Options.defaults()
            .withTuning(tuning())
            .withReadMode(oneOf(ReadMode.values()))
            .withDurability(chance(0.2) ? Durability.POWER_LOSS : Durability.PROCESS_CRASH)
            .withKeyspace("a", keyspaceOptions())
            .withKeyspace("b", keyspaceOptions().withTuning(tuning()));
    return chance(0.1) ? options.withWriteTimeout(Duration.ZERO) : options;
  }

  private KeyspaceOptions keyspaceOptions() {
    return new Variety(random)
        .keyspace(64, 64, 150, 1000)
        .withPrefixFilter(oneOf(0, 0, 1, 5, 6, 6));
  }

  private int number() {
    return below(shape.ascends() ? step * 4 + 8 : shape.keys());
  }

  private Write putOrDelete(String keyspace, String key) {
    return chance(shape.ascends() ? 0.02 : 0.25)
        ? new Write.Delete(keyspace, key)
        : new Write.Put(keyspace, key, row(value()));
  }

  private Row row(String value) {
    return new Row(value, chance(shape.mix().expiries()) ? expiry() : Expiry.NEVER);
  }

  private Tuning tuning() {
    return new Variety(random)
        .vary(Tuning.defaults())
        .withBlockBytes(oneOf(64, 256, MAX_BLOCK_BYTES))
        .withWriteBufferBytes(oneOf(1 << 10, 2 << 10, 4 << 10, 16 << 10))
        .withTableBytes(oneOf(256, 1 << 10, 4 << 10, 32 << 10))
        .withFilterBitsPerKey(oneOf(0, 1, 10))
        .withChecksumVerification(chance(0.8))
        .withPinnedMetadata(chance(0.5));
  }

  /** Some keys are long, and some are prefixes of others. */
  private static String numbered(int number) {
    String stem = "k" + (10_000 + number / 2);
    return number % 2 == 0 ? stem : stem + "-".repeat(number % 31 == 0 ? 300 : 1 + number % 9);
  }

  /** Starts with the step's number, so that a wrong value shows where it came from. */
  private String value() {
    if (chance(0.03)) {
      return "";
    }
    int length =
        chance(shape.largeValueChance())
            ? oneOf(2_000, 2_000, 20_000, Limits.MAX_INLINE_VALUE_BYTES - 8, 70_000) + below(16)
            : below(shape.valueBytes());
    byte[] filler = new byte[length];
    if (chance(0.7)) {
      random.nextBytes(filler);
    }
    return step + "." + below(100) + Text.of(filler);
  }
}
