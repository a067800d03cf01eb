package dev.varve.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Seeds;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class KeyRangeTest {
  private static final byte[] BYTES = {0, 1, 0x7f, (byte) 0x80, (byte) 0xfe, (byte) 0xff};

  /** A wrong yes would let a prefix filter hide rows, and a wrong no would leave it unused. */
  @Test
  void aRangeSharesAPrefixExactlyWhenItLiesWithinThatOfItsStart() {
    Seeds.forEach(
        20_000,
        0.002,
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          Key start = key(random);
          KeyRange range = new KeyRange(start, random.nextInt(8) == 0 ? Key.END : key(random));
          int length = 1 + random.nextInt(3);
          if (!range.isEmpty()) {
            Key end = start.length() < length ? null : endOfPrefix(start, length);
            boolean shares = end != null && !end.isBefore(range.limit());
            // No filter is owed to a prefix of 0xff bytes alone, whose range has no limit.
            if (!shares || !range.limit().equals(Key.END)) {
              assertThat(range.sharesPrefix(length)).as("%s %d", range, length).isEqualTo(shares);
            }
          }
        });
  }

  private static Key endOfPrefix(Key key, int length) {
    for (int last = length - 1; last >= 0; last--) {
      byte[] end = Arrays.copyOf(key.toBytes(), last + 1);
      if (++end[last] != 0) {
        return Key.of(end);
      }
    }
    return Key.END;
  }

  private static Key key(SplittableRandom random) {
    byte[] bytes = new byte[random.nextInt(5)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = BYTES[random.nextInt(BYTES.length)];
    }
    return Key.of(bytes);
  }
}
