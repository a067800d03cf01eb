package dev.varve.streams.differential;

import dev.varve.streams.differential.Settings.Guarantee;
import dev.varve.streams.differential.Step.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Everything that a seed decides. Consecutive seeds take the topologies in turn. */
record Scenario(long seed, Shape shape, Settings settings, List<String> keys, List<Step> steps) {
  /** Some are prefixes of others, and some go on as the timestamp behind a shorter key does. */
  private static final List<String> KEYS =
      List.of(
          "",
          "\0",
          "a",
          "a\0",
          "a\0\0",
          "a\0\0\1\377",
          "ab",
          "a\377",
          "a\377\377",
          "b",
          "\377",
          "\377\377");

  /** They differ only near or past 64 KiB. */
  private static final List<String> LONG_KEYS =
      List.of(
          "a".repeat(65_520),
          "a".repeat(66_000),
          "a".repeat(66_000) + "\0",
          "a".repeat(66_000) + "z",
          "a".repeat(66_000) + "b");

  static Scenario of(long seed) {
    return new Author(seed).write();
  }

  static <T> T pick(RandomGenerator random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static final class Author {
    private final long seed;
    private final RandomGenerator random;
    private final Shape shape;
    private final List<String> keys = new ArrayList<>();
    private final List<Step> steps = new ArrayList<>();
    private long origin;
    private Settings settings;
    private long now;
    private boolean tombstones = true;

    Author(long seed) {
      this.seed = seed;
      random = new SplittableRandom(seed);
      List<Shape> shapes = List.of(Shape.values());
      shape = shapes.get(Math.floorMod(seed, shapes.size()));
      origin =
          pick(random, List.of(0L, 6_000_000L, 1_800_000_000_000L))
              + 1000L * random.nextInt(60) * random.nextInt(2);
    }

    Scenario write() {
      addKeys(KEYS, random.nextInt(3, 9));
      if (random.nextInt(6) == 0) {
        addKeys(LONG_KEYS, 3);
      }
      boolean resegments = random.nextInt(4) == 0;
      Settings first =
          new Settings(
              guarantee(),
              pick(random, List.of(0L, 0L, 1500L, 10_000_000L)),
              pick(random, List.of(0L, 1000L)),
              // A store that is rebuilt has its position only from there.
              resegments || random.nextBoolean(),
              random.nextInt(4) == 0,
              seconds(10, 20, 30),
              seconds(0, 0, 5, 15),
              seconds(0, 0, 10, 40));
      if (first.cacheBytes() > 0) {
        // A read from time zero makes Kafka's cache visit every segment since then.
        origin %= 7_000_000;
      }
      now = origin;
      if (resegments) {
        first = resegment(first);
      } else {
        settings = first;
        long pace = pick(random, List.of(2000L, 4000L));
        live(50, pace, 0);
        restart(true);
        live(35, pace, 4);
        restart(true);
        live(35, pace, 4);
      }
      return new Scenario(seed, shape, first, List.copyOf(keys), List.copyOf(steps));
    }

    /**
     * Only a retention above two minutes has longer segments. No row expires before the change: see
     * {@link RocksDbFaults#losesRowsAt}.
     */
    private Settings resegment(Settings base) {
      List<Duration> lengths =
          new ArrayList<>(List.of(70L, 150L, 230L).stream().map(Duration::ofSeconds).toList());
      Collections.shuffle(lengths, random);
      List<Settings> both =
          random.nextBoolean()
              ? lengths.stream().map(grace -> base.with(grace, Duration.ZERO)).toList()
              : lengths.stream().map(slack -> base.with(base.grace(), slack)).toList();
      settings = both.get(0);
      // Among duplicates, a tombstone makes the changelog number rows otherwise than the store.
      tombstones = false;
      live(30, 1000, 0);
      tombstones = true;
      settings = both.get(1);
      steps.add(new Step.Restart(State.RESEGMENTED, settings));
      live(50, 4000, 4);
      restart(false);
      live(40, 4000, 4);
      return both.get(0);
    }

    private void restart(boolean mayChangeRetention) {
      if (mayChangeRetention && random.nextInt(3) == 0) {
        settings = settings.with(seconds(0, 5, 15), seconds(0, 10, 40));
      }
      // Positions would differ in the changelog too: see RocksDbFaults.spoilsPositionsAtRestart.
      if (random.nextInt(2) == 0
          && !settings.logsPositions()
          && !RocksDbFaults.garblesValuesOnUpgrade(shape)) {
        settings = settings.withHeaders();
      }
      steps.add(new Step.Restart(random.nextInt(8) == 0 ? State.LOST : State.KEPT, settings));
    }

    /**
     * Time advances by up to twice {@code paceMs} a record. Late records come first, while
     * operators have yet to learn the stream time again.
     */
    private void live(int records, long paceMs, int lateAtFirst) {
      query();
      for (int i = 0; i < records; i++) {
        if (i < lateAtFirst) {
          input(now - settings.size().toMillis() - 1000L * random.nextInt(45));
        } else if (random.nextInt(4) == 0) {
          input(now - 1000L * random.nextInt(random.nextBoolean() ? 10 : 100));
        } else {
          now += 1000 * random.nextLong(2 * paceMs / 1000 + 1);
          input(now);
        }
        if (random.nextInt(8) == 0) {
          steps.add(new Step.Commit());
        }
        if (random.nextInt(8) == 0) {
          query();
        }
      }
      query();
    }

    /** Whole seconds and their neighbours often meet the edges of windows and of the retention. */
    private void input(long time) {
      steps.add(
          new Step.Input(
              pick(random, shape.topics),
              pick(random, keys),
              random.nextInt(8) == 0 && tombstones ? null : "v" + steps.size(),
              Math.max(origin, time + pick(random, List.of(0, 0, 0, 0, -1, 1)))));
    }

    private void query() {
      steps.add(new Step.Query(random.nextLong(), now));
    }

    private Guarantee guarantee() {
      Guarantee drawn = pick(random, List.of(Guarantee.values()));
      return drawn == Guarantee.TRANSACTIONAL_STORES && !Isolation.EXISTS
          ? Guarantee.EXACTLY_ONCE
          : drawn;
    }

    private void addKeys(List<String> from, int count) {
      List<String> shuffled = new ArrayList<>(from);
      Collections.shuffle(shuffled, random);
      keys.addAll(shuffled.subList(0, count));
    }

    private Duration seconds(int... choices) {
      return Duration.ofSeconds(choices[random.nextInt(choices.length)]);
    }
  }
}
