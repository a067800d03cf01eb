package dev.varve.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
  private static final int ROWS = 10_000;
  private static final int DRAWS = 200_000;

  @ParameterizedTest
  @CsvSource({"INTEGER, 8", "INTEGER, 20", "HASHED, 8", "HASHED, 21", "TEXT, 20", "TEXT, 56"})
  void keysOfEveryShapeSortAsTheirRows(KeyShape shape, int keyBytes) {
    for (long rows : new long[] {1, 99, ROWS + 1}) {
      Keys keys = shape.keys(rows, keyBytes);
      byte[] reused = keys.newBuffer();
      byte[] previous = {};
      for (long row = 0; row < rows; row++) {
        byte[] key = keys.key(row, reused).clone();
        assertThat(key).hasSize(keyBytes).isEqualTo(keys.key(row, keys.newBuffer()));
        assertThat(Arrays.compareUnsigned(previous, key)).isNegative();
        previous = key;
      }
    }
  }

  @Test
  void aUsersKeysSortAsUnsignedBytesAndSurviveTheFile(@TempDir Path folder) throws IOException {
    // As Java strings the last two sort the other way round.
    new KeyList(Stream.of("😀", "b c", "�", "a")).writeTo(folder.resolve("keys"));
    KeyList keys = KeyList.readFrom(folder.resolve("keys"));

    assertThat(
            IntStream.range(0, keys.size())
                .mapToObj(row -> new String(keys.key(row, keys.newBuffer()), UTF_8)))
        .containsExactly("a", "b c", "�", "😀");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 1024, 1025})
  void aShuffleVisitsEveryRowOnce(int rows) {
    Shuffle shuffle = new Shuffle(rows, 7);
    assertThat(LongStream.range(0, rows).map(shuffle::at).sorted().toArray())
        .isEqualTo(LongStream.range(0, rows).toArray());
  }

  @Test
  void zipfianSharesFollowTheirLaw() {
    double[] shares = sharesByRank(KeyChoice.ZIPFIAN);
    double weights =
        IntStream.rangeClosed(1, ROWS).mapToDouble(rank -> Math.pow(rank, -0.99)).sum();
    for (int rank : new int[] {1, 2, 10}) {
      assertThat(shares[rank - 1]).isCloseTo(Math.pow(rank, -0.99) / weights, withinPercentage(5));
    }
  }

  @ParameterizedTest
  @CsvSource({"HOT_SET, 0.901", "UNIFORM, 0.01"})
  void theHottestHundredthOfTheRowsGetsItsShare(KeyChoice choice, double share) {
    assertThat(Arrays.stream(sharesByRank(choice), 0, ROWS / 100).sum())
        .isCloseTo(share, within(0.003));
  }

  private static double[] sharesByRank(KeyChoice choice) {
    Shuffle byPopularity = new Shuffle(ROWS, 1);
    LongSupplier rows = choice.chooser(ROWS, byPopularity, new SplittableRandom(2));
    double[] shares = new double[ROWS];
    for (int i = 0; i < DRAWS; i++) {
      shares[(int) rows.getAsLong()] += 1.0 / DRAWS;
    }
    return LongStream.range(0, ROWS)
        .mapToDouble(rank -> shares[(int) byPopularity.at(rank)])
        .toArray();
  }
}
