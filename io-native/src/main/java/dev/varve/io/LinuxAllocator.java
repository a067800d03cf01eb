package dev.varve.io;

import static dev.varve.io.LinuxAbi.MADV_HUGEPAGE;
import static dev.varve.io.LinuxAbi.MAP_ANONYMOUS;
import static dev.varve.io.LinuxAbi.MAP_PRIVATE;
import static dev.varve.io.LinuxAbi.PROT_READ;
import static dev.varve.io.LinuxAbi.PROT_WRITE;

/** Slabs as anonymous mappings: committed when first touched, on huge pages where they fit. */
final class LinuxAllocator implements Allocator {
  private static final long HUGE_PAGE_BYTES = 2 << 20;

  @Override
  public long allocate(long bytes) {
    Ranges.checkSlab(bytes);
    long length = Pages.roundUp(bytes);
    if (length < HUGE_PAGE_BYTES) {
      return map(length);
    }
    // The kernel promises only page alignment, so take more and give back both ends.
    long start = map(length + HUGE_PAGE_BYTES);
    long slab = (start + HUGE_PAGE_BYTES - 1) & -HUGE_PAGE_BYTES;
    unmap(start, slab);
    unmap(slab + length, start + length + HUGE_PAGE_BYTES);
    // A kernel without huge pages refuses the advice, and the slab works all the same.
    Syscall.MADVISE.call(slab, length, MADV_HUGEPAGE);
    return slab;
  }

  @Override
  public void free(long address, long bytes) {
    unmap(address, address + Pages.roundUp(bytes));
  }

  private static long map(long length) {
    long result =
        Syscall.MMAP.call(0, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (result < 0) {
      throw new OutOfMemoryError(
          "Cannot map " + length + " bytes: " + Libc.strerror((int) -result));
    }
    return result;
  }

  private static void unmap(long from, long to) {
    long result = from < to ? Syscall.MUNMAP.call(from, to - from) : 0;
    if (result < 0) {
      throw new IllegalStateException("Cannot unmap a slab: " + Libc.strerror((int) -result));
    }
  }
}
