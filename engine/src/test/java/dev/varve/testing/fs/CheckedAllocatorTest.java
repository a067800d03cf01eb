package dev.varve.testing.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.io.Memory;
import org.junit.jupiter.api.Test;

class CheckedAllocatorTest {
  private final CheckedAllocator allocator = new CheckedAllocator();

  @Test
  void poisonsNewRecycledAndFreedMemory() {
    long slab = allocator.allocate(100);
    allocator.recycle(slab + 10, 10);
    assertThat(Memory.getByte(slab + 19)).isEqualTo(CheckedAllocator.RECYCLED);
    assertThat(Memory.getByte(slab + 20)).isEqualTo(CheckedAllocator.FRESH);
    allocator.free(slab, 100);
    assertThat(Memory.getByte(slab + 99)).isEqualTo(CheckedAllocator.FREED);
  }

  @Test
  void countsLiveSlabsAndReportsALeak() {
    long first = allocator.allocate(100);
    long second = allocator.allocate(20);
    allocator.free(first, 100);
    assertThat(allocator.liveSlabs()).isOne();
    assertThat(allocator.liveBytes()).isEqualTo(20);
    assertThat(allocator.peakBytes()).isEqualTo(120);
    assertThatThrownBy(allocator::assertClean).hasMessageContaining("leaked");
    allocator.free(second, 20);
    allocator.assertClean();
  }

  @Test
  void rejectsWhatIsNotALiveSlab() {
    long slab = allocator.allocate(100);
    assertThatThrownBy(() -> allocator.free(slab, 99)).isInstanceOf(AssertionError.class);
    assertThatThrownBy(() -> allocator.recycle(slab + 1, 100)).isInstanceOf(AssertionError.class);
    allocator.free(slab, 100);
    assertThatThrownBy(() -> allocator.free(slab, 100)).isInstanceOf(AssertionError.class);
    assertThatThrownBy(allocator::assertClean).hasMessageContaining("misuses");
  }

  @Test
  void noticesAWriteAfterFree() {
    long slab = allocator.allocate(100);
    allocator.free(slab, 100);
    Memory.putByte(slab + 99, (byte) 0);
    assertThatThrownBy(allocator::assertClean).hasMessageContaining("written after");
  }

  @Test
  void failsOnceOrForGood() {
    allocator.failAt(1);
    assertThat(new boolean[] {succeeds(), succeeds(), succeeds()})
        .containsExactly(true, false, true);
    allocator.failFrom(allocator.allocationCount() + 1);
    assertThat(new boolean[] {succeeds(), succeeds(), succeeds()})
        .containsExactly(true, false, false);
    allocator.stopFailing();
    assertThat(succeeds()).isTrue();
  }

  private boolean succeeds() {
    try {
      allocator.free(allocator.allocate(1), 1);
      return true;
    } catch (OutOfMemoryError injected) {
      return false;
    }
  }
}
