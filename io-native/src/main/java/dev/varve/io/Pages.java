package dev.varve.io;

/** The kernel's page size, which on aarch64 may be 4, 16 or 64 KiB. */
final class Pages {
  private static final long SMALLEST_BYTES = 4096;
  private static final long LARGEST_BYTES = 65536;
  private static final long PAGE_BYTES = probePageBytes();

  private Pages() {}

  static long roundDown(long address) {
    return address & -PAGE_BYTES;
  }

  static long roundUp(long address) {
    return roundDown(address + PAGE_BYTES - 1);
  }

  // madvise on an empty range only checks that the address is page-aligned, which reveals the page
  // size. Asking libc would mean linking one more signature.
  private static long probePageBytes() {
    long bytes = SMALLEST_BYTES;
    while (bytes < LARGEST_BYTES
        && Syscall.MADVISE.call(bytes, 0, LinuxAbi.MADV_RANDOM) == -Errno.EINVAL) {
      bytes *= 2;
    }
    return bytes;
  }
}
