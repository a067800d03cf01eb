package dev.varve.internal.version;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.io.DirectoryGuard;
import dev.varve.internal.io.FileName;
import dev.varve.internal.io.FileNames;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.io.DisplacedException;
import dev.varve.io.FileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The files that a version lists, without which the store does not open. */
public final class ListedFiles {
  private ListedFiles() {}

  /**
   * Binds a directory to the store that a version describes, and names the files by their salts.
   */
  public static void name(StoreDirectory directory, Version version) {
    FileNames names = directory.names();
    names.belongTo(version.identity().storeId());
    version.tables().forEach(table -> names.adopt(Numbered.TABLE, table.number(), table.salt()));
    version.blobs().forEach(file -> names.adopt(Numbered.BLOB, file.number(), file.salt()));
  }

  /** The names of the tables and blob files. */
  public static Stream<FileName> of(StoreDirectory directory, Version version) {
    return Stream.concat(
        version.tables().map(table -> directory.nameOf(Numbered.TABLE, table.number())),
        version.blobs().map(file -> directory.nameOf(Numbered.BLOB, file.number())));
  }

  /** The first table or blob file that is missing. It costs a walk of all tables. */
  public static Optional<Path> firstMissing(
      StoreDirectory directory, Version version, Predicate<FileName> isPresent) {
    return of(directory, version).filter(isPresent.negate()).findFirst().map(directory::file);
  }

  /**
   * Checks that the store could be reopened. It must have written or adopted a manifest since it
   * was opened.
   *
   * @throws DisplacedException if that manifest, or a file that the version lists, is not in place
   */
  public static void requireReopenable(StoreDirectory directory, Version version)
      throws IOException {
    requireNonNull(DirectoryGuard.of(directory.fileSystem())).requireManifest();
    requireAll(directory, version);
  }

  /** Throws {@link DisplacedException} if a table, a blob file or the first log is missing. */
  static void requireAll(StoreDirectory directory, Version version) throws IOException {
    Set<String> present = new HashSet<>(directory.fileSystem().list(directory.path()));
    Optional<Path> missing =
        firstMissing(directory, version, name -> present.contains(name.toString()));
    if (missing.isPresent()) {
      throw gone(missing.get());
    }
    requireFirstLog(directory, version);
  }

  /** Has each later sync of the log check the files that the store lists at that moment. */
  public static void watch(StoreDirectory directory, Supplier<List<Path>> current) {
    requireNonNull(DirectoryGuard.of(directory.fileSystem()))
        .watchListedFiles(() -> {
          List<Path> listed = current.get();
          Set<String> present = new HashSet<>(directory.fileSystem().list(directory.path()));
          Set<Path> missing = new HashSet<>(listed);
          missing.removeIf(file -> present.contains(String.valueOf(file.getFileName())));
          if (!missing.isEmpty()) {
            // Compaction may have deleted some meanwhile, and they are then no longer listed.
            for (Path file : current.get()) {
              if (missing.contains(file)) {
                throw gone(file);
              }
            }
          }
          return listed.size();
        });
  }

  /** Throws if a file that an edit adds is missing. It costs a stat for each file. */
  static void requireAdded(StoreDirectory directory, Edit edit) throws IOException {
    for (Edit.Change change : edit.changes()) {
      if (change instanceof Edit.AddTable added) {
        require(directory, Numbered.TABLE, added.table().number());
      } else if (change instanceof Edit.AddBlob added) {
        require(directory, Numbered.BLOB, added.file().number());
      }
    }
  }

  static void requireFirstLog(StoreDirectory directory, Version version) throws IOException {
    if (version.flushed().firstLog() != Version.NO_LOG) {
      require(directory, Numbered.LOG, version.flushed().firstLog());
    }
  }

  private static void require(StoreDirectory directory, Numbered type, long number)
      throws IOException {
    Path file = directory.file(type, number);
    if (directory.fileSystem().kind(file) == FileSystem.Kind.MISSING) {
      throw gone(file);
    }
  }

  private static DisplacedException gone(Path file) {
    return new DisplacedException(
        file, "The file was deleted while in use, and the store will not open without it");
  }
}
