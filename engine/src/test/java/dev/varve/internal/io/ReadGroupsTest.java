package dev.varve.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.memory.PagePool;
import dev.varve.io.Platform;
import dev.varve.testing.fs.SimulatedFileSystem;
import org.junit.jupiter.api.Test;

class ReadGroupsTest {
  /** Older kernels count rings as locked memory, of which there may be enough for only a few. */
  @Test
  void ringsThatWorkAreKeptWhenAnotherIsRefused() {
    SimulatedFileSystem files = new SimulatedFileSystem(1);
    try (PagePool pool = new PagePool(Platform.allocator(), 16 << 20);
        ReadGroups groups = new ReadGroups(files, pool, new DescriptorCache(4096))) {
      ReadGroup first = groups.tryTake();
      files.setRingSupported(false);

      ReadGroup second = groups.tryTake();
      groups.release(first);

      assertThat(second).isNull();
      assertThat(groups.isRefused()).isFalse();
      ReadGroup again = groups.tryTake();
      groups.release(again);
      assertThat(again).isSameAs(first);
    }
  }
}
