package dev.varve.io;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks the best file system and allocator that this JVM may use. */
public final class Platform {
  private static final boolean NATIVE = Memory.RAW && LinuxAbi.SUPPORTED;

  private static final FileSystem PORTABLE_FILE_SYSTEM = new PortableFileSystem();
  private static final FileSystem FILE_SYSTEM =
      NATIVE ? new LinuxFileSystem() : PORTABLE_FILE_SYSTEM;
  private static final Allocator ALLOCATOR = NATIVE ? new LinuxAllocator() : new ArenaAllocator();

  private static final Pattern OPEN_FILES = Pattern.compile("Max open files +([0-9]{1,18}) ");
  private static final long USUAL_DESCRIPTOR_LIMIT = 1024;

  private Platform() {}

  /** System calls on Linux x86-64 and aarch64 with native access, else the portable file system. */
  public static FileSystem fileSystem() {
    return FILE_SYSTEM;
  }

  /** Uses {@code java.nio} alone. It has no direct reads, mappings or rings. */
  public static FileSystem portableFileSystem() {
    return PORTABLE_FILE_SYSTEM;
  }

  /** Its addresses suit {@link Memory} and both file systems. */
  public static Allocator allocator() {
    return ALLOCATOR;
  }

  /** The core that the calling thread was on a moment ago, or -1 where the system does not say. */
  public static int core() {
    return NATIVE ? Libc.schedGetcpu() : -1;
  }

  /** How many files this process may have open; a modest guess where the system does not say. */
  public static long descriptorLimit() {
    // Not through a channel, which an interrupt would close.
    try (InputStream limits = new FileInputStream("/proc/self/limits")) {
      Matcher openFiles = OPEN_FILES.matcher(new String(limits.readAllBytes(), US_ASCII));
      return openFiles.find() ? Long.parseLong(openFiles.group(1)) : USUAL_DESCRIPTOR_LIMIT;
    } catch (IOException notLinux) {
      return USUAL_DESCRIPTOR_LIMIT;
    }
  }

  /**
   * Deletes the mapped files whose names match a pattern. The process can go on using them. It does
   * nothing except on Linux, where the mappings can be listed.
   */
  public static void unlinkMappedFiles(String namePattern) {
    try (InputStream maps = new FileInputStream("/proc/self/maps")) {
      Matcher files =
          Pattern.compile("(?m)^[^/\n]+(/(?:.*/)?" + namePattern + ")$")
              .matcher(new String(maps.readAllBytes(), UTF_8));
      while (files.find()) {
        var _ = new File(files.group(1)).delete();
      }
    } catch (IOException notLinux) {
      // The files stay.
    }
  }
}
