package dev.varve.internal.entry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A few keys in order, so that a property can be checked at every one of them. */
final class Line {
  static final List<Key> KEYS =
      Stream.of("", "\0", "a", "a\0", "aa", "b", "b\0", "c", "d", "e", "f", "g", "h", "i")
          .map(text -> Key.of(text.getBytes(UTF_8)))
          .toList();

  private Line() {}

  static Key key(SplittableRandom random) {
    return KEYS.get(random.nextInt(KEYS.size()));
  }

  /** Not empty, and at times unbounded. */
  static KeyRange range(SplittableRandom random) {
    int start = random.nextInt(KEYS.size());
    int limit = start + 1 + random.nextInt(random.nextBoolean() ? 3 : KEYS.size());
    return new KeyRange(KEYS.get(start), limit < KEYS.size() ? KEYS.get(limit) : Key.END);
  }

  /** Oldest first, with the even sequence numbers from 2. */
  static List<RangeDelete> deletes(SplittableRandom random) {
    return LongStream.rangeClosed(1, 1 + random.nextInt(12))
        .mapToObj(number -> new RangeDelete(range(random), 2 * number))
        .toList();
  }

  /** Requires the newest delete of each key that a reader sees, or a part of it. */
  static void checkCovering(Coverage coverage, List<RangeDelete> deletes, long reader) {
    for (Key key : KEYS) {
      RangeDelete expected =
          deletes.reversed().stream()
              .filter(delete -> delete.sequence() <= reader && delete.range().contains(key))
              .findFirst()
              .orElse(null);
      RangeDelete found = coverage.covering(key, reader);
      if (expected == null) {
        assertThat(found).isNull();
      } else {
        assertThat(found.sequence()).isEqualTo(expected.sequence());
        assertThat(found.range().contains(key)).isTrue();
        assertThat(found.range().intersection(expected.range())).isEqualTo(found.range());
      }
    }
  }

  static void checkHasNewer(
      Coverage coverage, List<RangeDelete> deletes, KeyRange range, long reader) {
    assertThat(coverage.hasNewer(range, reader))
        .isEqualTo(
            deletes.stream().anyMatch(it -> it.sequence() > reader && it.range().overlaps(range)));
  }
}
