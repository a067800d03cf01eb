package dev.varve.internal.memtable;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecentKeysTest {
  private static final long[] UNWRITTEN = {hash(-5), hash(-6)};

  private final RecentKeys recent = new RecentKeys();

  @ParameterizedTest
  @ValueSource(longs = {0, 1000, (1L << 32) - 5})
  void knowsTheKeysOfTheWritesAfterANumber(long first) {
    write(first, first + 10);

    assertThat(recent.mayInclude(first, first + 10, UNWRITTEN)).isFalse();
    for (long sequence = first + 1; sequence <= first + 10; sequence++) {
      long[] read = {hash(-5), hash(sequence)};
      assertThat(recent.mayInclude(sequence - 1, first + 10, read)).isTrue();
      assertThat(recent.mayInclude(sequence, first + 10, read)).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {5, 1000, 1L << 32})
  void aWriteThatItHasNotSeenMayHaveChangedAnyKey(long unseen) {
    write(unseen - 5, unseen - 1);
    write(unseen, unseen + 5);

    assertThat(recent.mayInclude(unseen - 1, unseen + 5, UNWRITTEN)).isTrue();
    assertThat(recent.mayInclude(unseen, unseen + 5, UNWRITTEN)).isFalse();
  }

  @Test
  void soMayAWriteThatItHasForgotten() {
    write(0, 1000);

    assertThat(recent.mayInclude(1000 - 64, 1000, UNWRITTEN)).isFalse();
    assertThat(recent.mayInclude(1000 - 65, 1000, UNWRITTEN)).isTrue();
  }

  private void write(long after, long last) {
    for (long sequence = after + 1; sequence <= last; sequence++) {
      recent.add(sequence, hash(sequence));
    }
  }

  private static long hash(long key) {
    return key * 0x9e3779b97f4a7c15L;
  }
}
