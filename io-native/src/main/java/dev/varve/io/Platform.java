package dev.varve.io;

/** Picks the best file system and allocator that this JVM may use. */
public final class Platform {
  private static final boolean NATIVE = Memory.RAW && LinuxAbi.SUPPORTED;

  private static final FileSystem PORTABLE_FILE_SYSTEM = new PortableFileSystem();
  private static final FileSystem FILE_SYSTEM =
      NATIVE ? new LinuxFileSystem() : PORTABLE_FILE_SYSTEM;
  private static final Allocator ALLOCATOR = NATIVE ? new LinuxAllocator() : new ArenaAllocator();

  private Platform() {}

  /** System calls on Linux x86-64 and aarch64 with native access, else the portable file system. */
  public static FileSystem fileSystem() {
    return FILE_SYSTEM;
  }

  /** Uses {@code java.nio} alone. It has no direct reads and no mappings. */
  public static FileSystem portableFileSystem() {
    return PORTABLE_FILE_SYSTEM;
  }

  /** Its addresses suit {@link Memory} and both file systems. */
  public static Allocator allocator() {
    return ALLOCATOR;
  }
}
