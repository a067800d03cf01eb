package dev.varve.internal.block;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Platform;
import dev.varve.testing.Rows;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables store the filter's bits, so a change to a frozen figure here would hide their keys. */
class BloomFilterTest {
  private static final int KEYS = 20_000;
  private static final int ABSENT_KEYS = 200_000;

  private final PagePool pool = new PagePool(Platform.allocator(), 16 << 20);
  private final Page page = pool.take();

  @AfterEach
  void free() {
    pool.release(page);
    pool.close();
  }

  @ParameterizedTest
  @CsvSource({
    "'', a035e2cc637f5704",
    "'a', 77144f84fe68f72a",
    "'seven b', 9cb56cd54fbf8a22",
    "'eight by', 57366c26a719d203",
    "'nine byte', 85e1e78e7a3992d2",
    "'sixteen bytes ok', 77ae48dfb4465e04",
    "'größer als zwei Wörter', 22677d9199a9a91f"
  })
  void theHashIsFrozen(String key, String hex) {
    assertThat(hash(Rows.bytes(key))).isEqualTo(Long.parseUnsignedLong(hex, 16));
  }

  @Test
  void theHashIgnoresWhatAReusedKeyHeldBefore() {
    Key reused = Key.of(Rows.bytes("a much longer key")).set(Rows.bytes("abc"), 0, 3);
    assertThat(KeyHash.of(reused)).isEqualTo(hash(Rows.bytes("abc")));
  }

  @Test
  void theBitsAreFrozen() {
    long[] hashes = LongStream.range(0, 1000).map(number -> hash(Rows.key(number))).toArray();
    BloomFilter.build(page.address(), 20, 6, hashes, hashes.length);
    assertThat(page.crc32c(0, 20 * BloomFilter.LINE_BYTES)).isEqualTo(0xc8b321f6);
  }

  /** The lower bounds lie just under the rate of an ideal Bloom filter of that size. */
  @ParameterizedTest
  @CsvSource({"5, 0.085, 0.11", "10, 0.007, 0.012", "16, 0.0003, 0.0014"})
  void missesNoKeyAndAdmitsFewOthers(int bitsPerKey, double leastRate, double mostRate) {
    List<LongFunction<byte[]>> shapes =
        List.of(
            Rows::key,
            number -> Rows.key(Long.reverse(number)),
            number -> Rows.bytes("user" + number + "/a long and constant suffix"));
    int lines = BloomFilter.lines(KEYS, bitsPerKey);
    int probes = BloomFilter.probes(bitsPerKey);
    for (LongFunction<byte[]> shape : shapes) {
      long[] hashes = LongStream.range(0, KEYS).map(number -> hash(shape.apply(number))).toArray();
      BloomFilter.build(page.address(), lines, probes, hashes, KEYS);
      long[] admitted =
          LongStream.range(0, KEYS + ABSENT_KEYS)
              .filter(number ->
                  BloomFilter.mayContain(page.address(), lines, probes, hash(shape.apply(number))))
              .toArray();

      assertThat(admitted[KEYS - 1]).as("the last of the keys added").isEqualTo(KEYS - 1);
      assertThat((admitted.length - KEYS) / (double) ABSENT_KEYS).isBetween(leastRate, mostRate);
    }
  }

  private static long hash(byte[] key) {
    return KeyHash.of(Key.of(key));
  }
}
