package dev.varve.io;

/**
 * The Linux system calls in use. Each returns what the kernel does: a result, or a negated {@link
 * Errno}. Arguments left out are zero.
 */
enum Syscall {
  CLOSE(3, 57),
  EVENTFD(290, 19),
  FADVISE(221, 223),
  FALLOCATE(285, 47),
  FCNTL(72, 25),
  FDATASYNC(75, 83),
  FLOCK(73, 32),
  FSTATAT(262, 79),
  FSTATFS(138, 44),
  FSYNC(74, 82),
  FTRUNCATE(77, 46),
  GETDENTS(217, 61),
  IO_URING_ENTER(426, 426),
  IO_URING_SETUP(425, 425),
  LINKAT(265, 37),
  LSEEK(8, 62),
  MADVISE(28, 233),
  MKDIRAT(258, 34),
  MMAP(9, 222),
  MUNMAP(11, 215),
  OPENAT(257, 56),
  PREAD(17, 67),
  PREADV2(327, 286),
  PWRITE(18, 68),
  RENAMEAT(264, 38),
  STATX(332, 291),
  SYNC_FILE_RANGE(277, 84),
  UNLINKAT(263, 35),
  WRITE(1, 64);

  private final long number;

  Syscall(int onAmd64, int onAarch64) {
    number = LinuxAbi.AARCH64 ? onAarch64 : onAmd64;
  }

  long call(long a) {
    return call(a, 0, 0, 0, 0, 0);
  }

  long call(long a, long b) {
    return call(a, b, 0, 0, 0, 0);
  }

  long call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  long call(long a, long b, long c, long d) {
    return call(a, b, c, d, 0, 0);
  }

  /** Makes the call, and again whenever a signal interrupts it. */
  long call(long a, long b, long c, long d, long e, long f) {
    long result;
    do {
      result = Libc.syscallWithErrno(number, a, b, c, d, e, f);
    } while (result == -Errno.EINTR);
    return result;
  }

  /** Makes a call once, allocates nothing, and ignores the result. */
  void callUnchecked(long a, long b) {
    Libc.syscall(number, a, b, 0, 0, 0, 0);
  }

  /**
   * Makes a call that is safe to repeat, and allocates nothing if it succeeds.
   *
   * <p>The JDK creates an object in every downcall that captures {@code errno}, which only escape
   * analysis removes. So the first attempt captures nothing, and a failed one is made again to
   * learn the cause.
   */
  long callIdempotent(long a, long b, long c, long d) {
    return callIdempotent(a, b, c, d, 0, 0);
  }

  long callIdempotent(long a, long b, long c, long d, long e, long f) {
    long result = Libc.syscall(number, a, b, c, d, e, f);
    return result >= 0 ? result : call(a, b, c, d, e, f);
  }
}
