package dev.varve.io;

/** The kernel's constants, for the two architectures that Varve calls it on. */
final class LinuxAbi {
  private static final String ARCHITECTURE = System.getProperty("os.arch", "");

  static final boolean AARCH64 = ARCHITECTURE.equals("aarch64");
  static final boolean SUPPORTED =
      System.getProperty("os.name", "").equals("Linux")
          && (AARCH64 || ARCHITECTURE.equals("amd64"));

  static final int AT_FDCWD = -100;
  static final int AT_REMOVEDIR = 0x200;
  static final int AT_SYMLINK_FOLLOW = 0x400;
  static final int SEEK_END = 2;

  static final int O_RDONLY = 0;
  static final int O_RDWR = 0x2;
  static final int O_CREAT = 0x40;
  static final int O_EXCL = 0x80;
  static final int O_DIRECT = AARCH64 ? 0x10000 : 0x4000;
  static final int O_DIRECTORY = AARCH64 ? 0x4000 : 0x10000;
  static final int O_CLOEXEC = 0x80000;

  static final int LOCK_SH = 1;
  static final int LOCK_EX = 2;
  static final int LOCK_NB = 4;
  static final int LOCK_UN = 8;

  static final int F_GETFD = 1;
  static final int F_OFD_SETLK = 37;
  static final short F_RDLCK = 0;
  static final short F_WRLCK = 1;
  static final short F_UNLCK = 2;

  /** The size of {@code struct flock}, whose first field is the lock type. */
  static final int FLOCK_BYTES = 32;

  /** The size of {@code struct statfs}, whose first field is the file system's magic number. */
  static final int STATFS_BYTES = 120;

  static final long TMPFS_MAGIC = 0x01021994;

  /** The size of {@code struct iovec}: an address and a length. */
  static final int IOVEC_BYTES = 16;

  static final int RWF_NOWAIT = 8;

  static final int SYNC_FILE_RANGE_WRITE = 2;

  static final int POSIX_FADV_DONTNEED = 4;

  static final int PROT_READ = 0x1;
  static final int PROT_WRITE = 0x2;
  static final int MAP_SHARED = 0x1;
  static final int MAP_PRIVATE = 0x2;
  static final int MAP_ANONYMOUS = 0x20;

  static final int MADV_RANDOM = 1;
  static final int MADV_HUGEPAGE = 14;
  static final int MADV_POPULATE_READ = 22;

  private LinuxAbi() {}
}
