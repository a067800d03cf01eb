package dev.varve.simulation;

import dev.varve.internal.io.FileName;
import dev.varve.testing.fs.Operation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Rules on the order of file operations, whose breach a crash would only seldom expose. */
final class FileRules {
  private final List<String> breaches = new ArrayList<>();
  private final Set<Path> failedSyncs = new HashSet<>();
  private final Set<Path> failedManifests = new HashSet<>();
  private final Set<Path> checkpointsWithUnsyncedNames = new HashSet<>();
  private final Set<Path> openReserves = new HashSet<>();
  private int manifests;
  private long highestFile;
  private boolean isReadOnly;

  /** Whether a file is a table or a blob file. */
  static boolean holdsRows(Path file) {
    return file.toString().endsWith(".table") || file.toString().endsWith(".blob");
  }

  /** Whether a path names a file in the store's directory that the store did not name. */
  static boolean isStranger(Path file) {
    FileName name = FileName.parse(String.valueOf(file.getFileName()));
    return Host.DIRECTORY.equals(file.getParent()) && name != null && name.isPlain();
  }

  /** Starts over for an open. The numbers of files that were never listed may come again. */
  void reset(long highestListedFile, boolean readOnly) {
    isReadOnly = readOnly;
    failedSyncs.clear();
    failedManifests.clear();
    openReserves.clear();
    highestFile = highestListedFile;
  }

  /** The store has closed, so another open may write. */
  void allowWrites() {
    isReadOnly = false;
  }

  void observe(Operation operation, boolean fails) {
    Path path = fileOf(operation, fails);
    String name = String.valueOf(path.getFileName());
    Operation.Kind kind = operation.kind();
    boolean isInStore = path.startsWith(Host.DIRECTORY);
    require(!(isReadOnly && isInStore && operation.mutating()), "A reader writes", operation);
    require(!isStranger(path), "A stranger's file is touched", operation);
    if (isInStore
        && (kind == Operation.Kind.CREATE || kind == Operation.Kind.LINK)
        && holdsRows(path)) {
      long number = FileName.parse(name).number();
      require(number > highestFile, "A file number is used again", operation);
      // A link that fails is followed by a copy under the same name.
      highestFile = kind == Operation.Kind.LINK ? number - 1 : number;
    }
    if (!isInStore) {
      observeCheckpoint(operation);
    }
    // A file of the reserve that is written again from its start rests on no old sync.
    if (kind == Operation.Kind.WRITE
        && operation.position() == 0
        && name.startsWith("varve.reserve")) {
      failedSyncs.remove(path);
    }
    if (kind == Operation.Kind.SYNC) {
      require(!failedSyncs.contains(path), "A failed sync is retried", operation);
      if (fails) {
        failedSyncs.add(path);
      }
    }
    // The descriptor of a manifest keeps the name of its draft.
    if ((kind == Operation.Kind.SYNC || kind == Operation.Kind.WRITE) && name.endsWith(".draft")) {
      require(!failedManifests.contains(path), "A failed manifest is used again", operation);
      if (fails) {
        failedManifests.add(path);
      }
    }
  }

  /** Throws here and not in {@link #observe}, where the store would take it for a fault. */
  void check() {
    if (!breaches.isEmpty()) {
      throw new AssertionError(breaches.getFirst());
    }
  }

  /**
   * A manifest that was made of a reserve file keeps that name in its descriptor, while the name
   * goes to another file. It is given the name of a draft, so that the rules tell the two apart.
   */
  private Path fileOf(Operation operation, boolean fails) {
    Path path = operation.path();
    Operation.Kind kind = operation.kind();
    if (kind == Operation.Kind.RENAME && path.equals(Host.DIRECTORY.resolve("varve.manifest"))) {
      openReserves.clear();
      manifests += fails ? 0 : 1;
    } else if (String.valueOf(path.getFileName()).matches("varve\\.reserve\\d")) {
      if (kind == Operation.Kind.OPEN || kind == Operation.Kind.CREATE) {
        openReserves.add(path);
      } else if (kind == Operation.Kind.CLOSE) {
        openReserves.remove(path);
      } else if (!openReserves.contains(path)) {
        return path.resolveSibling("manifest" + manifests + ".draft");
      }
    }
    return path;
  }

  private void observeCheckpoint(Operation operation) {
    Path path = operation.path();
    if (operation.kind() == Operation.Kind.SYNC_DIRECTORY) {
      checkpointsWithUnsyncedNames.remove(path);
    } else if (operation.kind() == Operation.Kind.RENAME) {
      require(
          !checkpointsWithUnsyncedNames.contains(path.getParent()),
          "A manifest could outlast its tables",
          operation);
    } else if (operation.mutating() && holdsRows(path)) {
      checkpointsWithUnsyncedNames.add(path.getParent());
    }
  }

  private void require(boolean holds, String breach, Operation operation) {
    if (!holds) {
      breaches.add(breach + ": " + operation);
    }
  }
}
