package dev.varve.bench.meter;

import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;

/** The files of a store, seen from outside while its engine may be adding and deleting them. */
public record StoreFolder(Path path) {
  /** The size of all files: tables, blobs, logs and whatever waits to be deleted. */
  public long bytes() {
    return files().mapToLong(File::length).sum();
  }

  /** Drops the tables and blobs from the page cache, also where this process has mapped them. */
  public void evict() {
    String prefix = " " + path + "/";
    KernelFile.text(Path.of("/proc/self/maps"))
        .lines()
        .filter(mapping -> mapping.contains(prefix) && !isLog(mapping))
        .forEach(StoreFolder::pageOut);
    evictWrittenSince(Instant.EPOCH);
  }

  /** Reads the tables and blobs into the page cache, which may have let go of an idle store's. */
  public void prefetch() {
    for (File file : files().filter(it -> !isLog(it.getName()) && it.length() > 0).toList()) {
      try (InputStream in = Files.newInputStream(file.toPath())) {
        in.transferTo(OutputStream.nullOutputStream());
      } catch (NoSuchFileException compactedAway) {
        // Compaction deleted the file. Its replacement was just written, and so is cached.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Drops only new files, so that what is being read ahead from older ones stays. */
  public void evictWrittenSince(Instant time) {
    files()
        .filter(file -> !isLog(file.getName()) && file.lastModified() >= time.toEpochMilli())
        .forEach(StoreFolder::drop);
  }

  private Stream<File> files() {
    return Stream.ofNullable(path.toFile().listFiles()).flatMap(Arrays::stream);
  }

  /** Evicting a log would write it out early, and nobody reads it. */
  private static boolean isLog(String name) {
    return name.toLowerCase(Locale.ROOT).endsWith("log");
  }

  private static void pageOut(String mapping) {
    int dash = mapping.indexOf('-');
    long start = Long.parseUnsignedLong(mapping, 0, dash, 16);
    long end = Long.parseUnsignedLong(mapping, dash + 1, mapping.indexOf(' '), 16);
    Libc.pageOut(start, end - start);
  }

  private static void drop(File file) {
    if (file.length() == 0) {
      return; // Skip files such as the lock file, since closing it here would release its lock.
    }
    try (OpenFile open = Platform.fileSystem().open(file.toPath(), FileSystem.Mode.READ)) {
      open.advise(OpenFile.Advice.DONT_NEED);
    } catch (NoSuchFileException compactedAway) {
      // The file was deleted, so it is no longer in the page cache either.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
