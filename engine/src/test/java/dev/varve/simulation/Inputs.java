package dev.varve.simulation;

import dev.varve.internal.entry.Limits;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.SplittableRandom;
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
  record Shape(int keys, int valueBytes, double largeValueChance, boolean ascends) {
    static Shape draw(Inputs inputs) {
      return new Shape(
          inputs.oneOf(8, 60, 400),
          inputs.oneOf(20, 200, 600),
          inputs.oneOf(0.0, 0.01, 0.05),
          inputs.chance(0.25));
    }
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
    String key = shape.ascends() && chance(0.98) ? numbered(step * 4 + below(8)) : key();
    return chance(shape.ascends() ? 0.02 : 0.25)
        ? new Write.Delete(keyspace, key)
        : new Write.Put(keyspace, key, value());
  }

  List<Write> batch() {
    return Stream.generate(this::write).limit(1 + below(oneOf(3, 12))).toList();
  }

  String key() {
    if (chance(0.04)) {
      return among(ODD_KEYS);
    }
    return numbered(below(shape.ascends() ? step * 4 + 8 : shape.keys()));
  }

  Span span() {
    return chance(0.4) ? Span.ALL : new Span(oneOf(null, key(), key()), oneOf(null, key(), key()));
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
    return KeyspaceOptions.defaults().withCompression(oneOf(Compression.values()));
  }

  private Tuning tuning() {
    return Tuning.defaults()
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
