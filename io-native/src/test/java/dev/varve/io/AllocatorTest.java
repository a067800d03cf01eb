package dev.varve.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AllocatorTest {
  static List<Allocator> allocators() {
    return List.of(Platform.allocator(), new ArenaAllocator());
  }

  @ParameterizedTest
  @MethodSource("allocators")
  void slabsAreAlignedAndUsableToTheLastByte(Allocator allocator) {
    for (long bytes : new long[] {1, 4097, 2 << 20, (3 << 20) + 1}) {
      long slab = allocator.allocate(bytes);
      assertThat(slab % Allocator.ALIGNMENT).isZero();
      Memory.fill(slab, bytes, (byte) 7);
      assertThat(Memory.getByte(slab + bytes - 1)).isEqualTo((byte) 7);
      allocator.free(slab, bytes);
    }
  }

  @ParameterizedTest
  @MethodSource("allocators")
  void rejectsImpossibleSizes(Allocator allocator) {
    for (long bytes : new long[] {-1, 0, (1L << 30) + 1}) {
      assertThatThrownBy(() -> allocator.allocate(bytes))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void largeSlabsAskForHugePages() throws IOException {
    assumeTrue(LinuxAbi.SUPPORTED && Files.exists(Path.of("/sys/kernel/mm/transparent_hugepage")));
    long bytes = 5 << 20;
    long slab = Platform.allocator().allocate(bytes);
    String range = Long.toHexString(slab) + "-" + Long.toHexString(slab + bytes);
    List<String> regions = Files.readAllLines(Path.of("/proc/self/smaps"));
    Platform.allocator().free(slab, bytes);

    assertThat(slab % (2 << 20)).isZero();
    assertThat(
            regions.stream()
                .dropWhile(line -> !line.startsWith(range))
                .filter(line -> line.startsWith("VmFlags"))
                .findFirst()
                .orElseThrow())
        .contains(" hg");
    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(range);
  }
}
