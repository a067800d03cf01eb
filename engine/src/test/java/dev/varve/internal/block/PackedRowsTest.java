package dev.varve.internal.block;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.entry.Key;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Memory;
import dev.varve.io.Platform;
import dev.varve.testing.Seeds;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PackedRowsTest {
  private static final int TARGET = 64;
  private static final byte GUARD = 0x5a;

  private final PagePool pool = new PagePool(Platform.allocator(), 16 << 20);
  private final Page page = pool.take();
  private final Page target = pool.take();
  private final PackedRows packer = new PackedRows();
  private final PackedRows unpacker = new PackedRows();
  private int packedBlocks;

  @AfterEach
  void close() {
    pool.close();
  }

  @Test
  void anyBlockComesBackAsItWasAndNoDamageWritesOutsideIt() {
    Seeds.forEach(
        1000,
        0.01,
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          BlockBuilder builder = new BlockBuilder(page);
          long address = page.address() + build(builder, random);
          byte[] block = read(address, builder.finishedLength());

          int packedLength = packer.pack(address, block.length);
          if (packedLength < 0) {
            assertThat(read(address, block.length)).isEqualTo(block);
            return;
          }
          packedBlocks++;
          byte[] packed = read(address, packedLength);
          assertThat(unpack(packed, block.length)).isTrue();
          assertThat(read(target.address() + TARGET, block.length)).isEqualTo(block);

          for (int attempt = 0; attempt < 20; attempt++) {
            byte[] damaged = packed.clone();
            damaged[random.nextInt(attempt < 5 ? Block.HEADER_BYTES : damaged.length)] ^=
                (byte) random.nextInt(1, 256);
            var _ = unpack(damaged, block.length);
          }
          assertThat(unpack(Arrays.copyOf(packed, packedLength - 1), block.length)).isFalse();
        });

    assertThat(packedBlocks).isGreaterThan(Seeds.isReplay() ? -1 : 300);
  }

  private boolean unpack(byte[] packed, int length) {
    Memory.fill(target.address(), length + 2L * TARGET, GUARD);
    System.arraycopy(packed, 0, unpacker.buffer(length), 0, packed.length);
    boolean isSound = unpacker.unpack(packed.length, target.address() + TARGET, length);
    assertThat(read(target.address(), TARGET)).containsOnly(GUARD);
    assertThat(read(target.address() + TARGET + length, TARGET)).containsOnly(GUARD);
    return isSound;
  }

  /** Keys grow from each other, so that they share prefixes of every length. */
  private static int build(BlockBuilder builder, SplittableRandom random) {
    int step = 1 << random.nextInt(random.nextInt(20) == 0 ? 15 : 6);
    TreeSet<Key> keys = new TreeSet<>();
    byte[] key = new byte[random.nextInt(3) * step];
    for (int left = 1 + random.nextInt(1 << random.nextInt(11)); left > 0; left--) {
      keys.add(Key.of(key));
      int kept = Math.max(0, key.length - random.nextInt(step + 2));
      key = Arrays.copyOf(key, Math.min(30_000, kept + random.nextInt(step + 2)));
      for (int at = kept; at < key.length; at++) {
        key[at] = (byte) random.nextInt(3);
      }
    }
    int stride = random.nextInt(3) * random.nextInt(10);
    int spread = 1 << random.nextInt(random.nextInt(20) == 0 ? 15 : 5);
    long sequences = 1L << random.nextInt(56);
    for (Key next : keys) {
      for (int versions = random.nextInt(10) == 0 ? 3 : 1; versions > 0; versions--) {
        byte[] value = new byte[stride + random.nextInt(spread)];
        random.nextBytes(value);
        if (builder.hasRoom(next.length(), value.length, 64 << 10)) {
          long at =
              builder.add(next, random.nextInt(2), random.nextLong(sequences), -1, value.length);
          Memory.copy(value, 0, at, value.length);
        }
      }
    }
    return builder.finish();
  }

  private static byte[] read(long address, int length) {
    byte[] bytes = new byte[length];
    Memory.copy(address, bytes, 0, length);
    return bytes;
  }
}
