package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.io.Allocator;
import dev.varve.io.Platform;
import dev.varve.testing.fs.CheckedAllocator;
import java.util.concurrent.atomic.AtomicLong;

/** The allocator of one open store, which {@link Faults} can make fail. */
final class FallibleAllocator implements Allocator {
  private final Faults faults;
  private final Allocator source;
  private final AtomicLong liveBytes = new AtomicLong();

  FallibleAllocator(Faults faults, boolean poisons) {
    this.faults = faults;
    source = poisons ? new CheckedAllocator() : Platform.allocator();
  }

  @Override
  public long allocate(long bytes) {
    faults.beforeAllocation();
    long address = source.allocate(bytes);
    liveBytes.addAndGet(bytes);
    return address;
  }

  @Override
  public void free(long address, long bytes) {
    source.free(address, bytes);
    liveBytes.addAndGet(-bytes);
  }

  @Override
  public void recycle(long address, long bytes) {
    source.recycle(address, bytes);
  }

  void assertClean() {
    assertThat(liveBytes).as("leaked bytes").hasValue(0);
    if (source instanceof CheckedAllocator checked) {
      checked.assertClean();
    }
  }
}
