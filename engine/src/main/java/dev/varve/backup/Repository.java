package dev.varve.backup;

import static java.util.Objects.requireNonNull;

import dev.varve.io.FileSystem;
import dev.varve.io.NioErrors;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files of a repository. It only creates, reads, lists and deletes whole files, as an object
 * store can. No file is ever written twice.
 *
 * <pre>
 * backups/000007-TOKEN.backup   a description, written before any of its files
 * backups/000007-TOKEN.done     empty, and written last: a backup exists while it has both
 * files/SHA256-TOKEN            the content of a table, blob file or log
 * </pre>
 *
 * <p>While a backup is being taken, an empty description with a token of its own holds its id.
 */
record Repository(Path root) {
  private static final String DESCRIPTION = ".backup";
  private static final String DONE = ".done";

  /** The names that have a description, and those that are marked as done. */
  record Listing(Set<BackupName> described, Set<BackupName> done) {
    /** Whether another take has a description with this id. */
    boolean hasRival(long id, List<BackupName> own) {
      return described.stream().anyMatch(it -> it.id() == id && !own.contains(it));
    }

    /** From the oldest. */
    List<BackupName> backups() {
      return described.stream()
          .filter(done::contains)
          .sorted(Comparator.comparingLong(BackupName::id).thenComparingLong(BackupName::token))
          .toList();
    }
  }

  /** Fills a new file. */
  @FunctionalInterface
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  Listing list() throws IOException {
    Listing listing = new Listing(new HashSet<>(), new HashSet<>());
    for (String file : namesIn(backups())) {
      String extension = file.endsWith(DONE) ? DONE : DESCRIPTION;
      BackupName name =
          file.endsWith(extension)
              ? BackupName.parse(file.substring(0, file.length() - extension.length()))
              : null;
      if (name != null) {
        (extension.equals(DONE) ? listing.done() : listing.described()).add(name);
      }
    }
    return listing;
  }

  /** The names of all stored files. */
  List<String> listFiles() throws IOException {
    return namesIn(files()).stream()
        .filter(name -> name.matches("[0-9a-f]{64}-[0-9a-f]{16}"))
        .toList();
  }

  /**
   * What a backup that was listed has turned out to be.
   *
   * @param description null if it is damaged or unfinished
   */
  record Found(@Nullable Description description) {}

  /** Empty if it has been deleted meanwhile. */
  Optional<Found> find(BackupName name) throws IOException {
    Path file = descriptionOf(name);
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.of(new Found(Description.decode(in.readAllBytes(), file)));
    } catch (NoSuchFileException pruned) {
      return Optional.empty();
    }
  }

  /** The files that a description names; none if it is damaged or gone. */
  List<Description.Stored> filesOf(BackupName name) throws IOException {
    return find(name).map(Found::description).map(Description::files).orElse(List.of());
  }

  Path descriptionOf(BackupName name) {
    return backups().resolve(name + DESCRIPTION);
  }

  Path doneMarkOf(BackupName name) {
    return backups().resolve(name + DONE);
  }

  Path file(String name) {
    return files().resolve(name);
  }

  void create() throws IOException {
    try {
      Files.createDirectories(backups());
      Files.createDirectories(files());
    } catch (IOException e) {
      throw NioErrors.translateWrite(e, root);
    }
    sync(root);
    Path parent = root.toAbsolutePath().getParent();
    if (parent != null && Files.isReadable(parent)) {
      sync(parent);
    }
  }

  /** The content is durable afterwards, and the name after the next {@link #syncNames}. */
  void write(Path file, Content content) throws IOException {
    try (OutputStream out =
        Files.newOutputStream(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      content.writeTo(out);
    } catch (IOException e) {
      throw NioErrors.translateWrite(e, file);
    }
    sync(file);
  }

  void syncNames() throws IOException {
    sync(files());
    sync(backups());
  }

  private Path backups() {
    return root.resolve("backups");
  }

  private Path files() {
    return root.resolve("files");
  }

  /** Other providers store a file as it is closed, and have no sync. */
  private static void sync(Path path) throws IOException {
    if (path.getFileSystem().equals(FileSystems.getDefault())) {
      if (Files.isDirectory(path)) {
        Platform.fileSystem().syncDirectory(path);
      } else {
        try (OpenFile file = Platform.fileSystem().open(path, FileSystem.Mode.WRITE)) {
          file.sync();
        }
      }
    }
  }

  private static List<String> namesIn(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.map(entry -> String.valueOf(entry.getFileName())).toList();
    } catch (NoSuchFileException notCreatedYet) {
      return List.of();
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
