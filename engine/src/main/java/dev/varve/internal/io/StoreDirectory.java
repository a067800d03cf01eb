package dev.varve.internal.io;

import dev.varve.error.StoreException;
import dev.varve.io.FileSystem;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** The names of a store's files, and the source of their numbers. */
public final class StoreDirectory {
  private static final Pattern NUMBERED = Pattern.compile("[0-9]{6,17}\\.[a-z]+");

  /** The files that carry a number. Logs count by themselves, so that a gap shows. */
  public enum Numbered {
    LOG,
    TABLE,
    BLOB,
    /** A manifest that is not yet renamed into place. */
    DRAFT;

    String extension() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final FileSystem fileSystem;
  private final Path path;
  private final AtomicLong nextFileNumber = new AtomicLong(1);

  public StoreDirectory(FileSystem fileSystem, Path path) {
    this.fileSystem = fileSystem;
    this.path = path;
  }

  public FileSystem fileSystem() {
    return fileSystem;
  }

  public Path path() {
    return path;
  }

  public Path lockFile() {
    return path.resolve("varve.lock");
  }

  public Path manifest() {
    return path.resolve("varve.manifest");
  }

  public Path file(Numbered type, long number) {
    String digits = Long.toString(number);
    return path.resolve(
        "0".repeat(Math.max(0, 6 - digits.length())) + digits + "." + type.extension());
  }

  /** The numbers of the files of one type that exist. */
  public NavigableSet<Long> list(Numbered type) throws IOException {
    NavigableSet<Long> numbers = new TreeSet<>();
    for (String name : fileSystem.list(path)) {
      if (isNamed(type, name)) {
        numbers.add(numberOf(name));
      }
    }
    return numbers;
  }

  /** The highest number among the files of one type; 0 if there are none. */
  public long highest(Numbered type) throws IOException {
    NavigableSet<Long> numbers = list(type);
    return numbers.isEmpty() ? 0 : numbers.getLast();
  }

  public boolean isNamed(Numbered type, String name) {
    return NUMBERED.matcher(name).matches() && file(type, numberOf(name)).endsWith(name);
  }

  /** A number that no table, blob file or draft of this store has had. */
  public long newFileNumber() {
    return nextFileNumber.getAndIncrement();
  }

  public long nextFileNumber() {
    return nextFileNumber.get();
  }

  /** Hands out no number below {@code next} from now on. */
  public void skipTo(long next) {
    nextFileNumber.accumulateAndGet(next, Math::max);
  }

  /** Creates the directory durably, if it is missing. */
  public void create() throws IOException {
    createDurably(path.toAbsolutePath());
  }

  /** Creates the directory, or makes sure that it is empty. Returns whether it was created. */
  public boolean createEmpty() throws IOException {
    FileSystem.Kind kind = fileSystem.kind(path);
    if (kind == FileSystem.Kind.FILE
        || (kind == FileSystem.Kind.DIRECTORY && !fileSystem.list(path).isEmpty())) {
      throw new StoreException(path + " already exists, and is not an empty directory");
    }
    create();
    return kind == FileSystem.Kind.MISSING;
  }

  public void sync() throws IOException {
    fileSystem.syncDirectory(path);
  }

  /** Deletes a file that nothing needs. If that fails, the next open does it. */
  public void discard(Path file) {
    try {
      fileSystem.delete(file);
    } catch (NoSuchFileException alreadyGone) {
      // The failure that made it useless may have come before its creation.
    } catch (IOException e) {
      Failures.warn("Could not delete an unused file", e);
    }
  }

  private static long numberOf(String name) {
    return Long.parseLong(name, 0, name.indexOf('.'), 10);
  }

  /**
   * Creates a directory and its parents. A directory that exists is synced into its parent as well,
   * since an earlier attempt may have died before it got that far.
   */
  private void createDurably(Path directory) throws IOException {
    Path parent = directory.getParent();
    if (parent == null) {
      return;
    }
    boolean exists = fileSystem.kind(directory) != FileSystem.Kind.MISSING;
    if (!exists) {
      createDurably(parent);
      try {
        fileSystem.createDirectory(directory);
      } catch (FileAlreadyExistsException raced) {
        // Another open made it. The lock decides between the two.
      }
    }
    try {
      fileSystem.syncDirectory(parent);
    } catch (AccessDeniedException e) {
      if (!exists) {
        throw e;
      }
    }
  }
}
