package dev.varve.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyIndexTest {
  private static final byte[] FILLS = {0, 'a', -1};

  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void findsWhatALinearSearchDoes() {
    for (int size = 0; size < 200; size++) {
      List<Key> keys = Stream.generate(this::key).limit(size).distinct().sorted().toList();
      KeyIndex index = new KeyIndex(keys);
      for (Key target :
          Stream.concat(keys.stream(), Stream.generate(this::key).limit(50)).toList()) {
        assertThat(index.firstAbove(target))
            .as("%s among %s", target, keys)
            .isEqualTo(keys.stream().filter(key -> !target.isBefore(key)).count());
      }
    }
  }

  /** Runs of one byte, so that heads are often equal at several depths, or equal by padding. */
  private Key key() {
    byte[] bytes = new byte[random.nextInt(70)];
    for (int at = 0; at < bytes.length; at += 11) {
      Arrays.fill(
          bytes, at, bytes.length, FILLS[random.nextInt(4) == 0 ? random.nextInt(3) : at % 3]);
    }
    return Key.of(bytes);
  }
}
