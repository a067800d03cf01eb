package dev.varve.backup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Deletes old backups, and then the files that no description names. See {@link Take} for the
 * order.
 */
final class Prune {
  /** With no lock, only its age tells a take that was killed from one that is at work. */
  private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

  private Prune() {}

  static void run(Repository repository, int keep, SoundCopies sound) throws IOException {
    List<String> files = repository.listFiles(); // First, so that each has its description by now.
    Repository.Listing listing = repository.list();

    Map<Long, List<Description>> kept = new HashMap<>();
    boolean hasEnoughOfAny = false;
    for (BackupName name : listing.backups().reversed()) {
      Description description =
          repository.find(name).map(Repository.Found::description).orElse(null);
      Path path = repository.descriptionOf(name);
      if (description == null) {
        // Its store is unknown, and nothing can be restored from it.
        if (hasEnoughOfAny) {
          Files.deleteIfExists(path);
        }
        continue;
      }
      List<Description> newer =
          kept.computeIfAbsent(description.storeId(path), _ -> new ArrayList<>());
      if (newer.size() >= keep
          && newer.stream().anyMatch(it -> it.files().stream().allMatch(sound::contains))) {
        Files.deleteIfExists(path);
      } else {
        newer.add(description);
        hasEnoughOfAny |= newer.size() == keep;
      }
    }
    for (BackupName name : listing.described()) {
      if (!listing.done().contains(name) && isAbandoned(repository, name, files)) {
        Files.deleteIfExists(repository.descriptionOf(name));
      }
    }
    if (listing.described().isEmpty() && files.isEmpty()) {
      return;
    }
    repository.syncNames(); // Or a loss of power could bring back a backup without its files.
    Set<String> used = usedFiles(repository);
    for (String file : files) {
      if (!used.contains(file)) {
        Files.deleteIfExists(repository.file(file));
      }
    }
    Set<BackupName> described = repository.list().described();
    for (BackupName name : listing.done()) {
      if (!described.contains(name)) {
        Files.deleteIfExists(repository.doneMarkOf(name));
      }
    }
  }

  /**
   * If another prune deletes a description meanwhile, a newer one may have taken over its files.
   */
  private static Set<String> usedFiles(Repository repository) throws IOException {
    while (true) {
      Set<BackupName> described = repository.list().described();
      Set<String> used = new HashSet<>();
      for (BackupName name : described) {
        repository.filesOf(name).forEach(file -> used.add(file.name()));
      }
      if (repository.list().described().equals(described)) {
        return used;
      }
    }
  }

  private static boolean isAbandoned(Repository repository, BackupName name, List<String> files)
      throws IOException {
    String suffix = HexFormat.of().toHexDigits(name.token());
    List<Path> own = new ArrayList<>(List.of(repository.descriptionOf(name)));
    files.stream().filter(file -> file.endsWith(suffix)).map(repository::file).forEach(own::add);
    Instant limit = Instant.now().minus(ABANDONED_AFTER);
    try {
      for (Path file : own) {
        if (Files.getLastModifiedTime(file).toInstant().isAfter(limit)) {
          return false;
        }
      }
    } catch (NoSuchFileException clearingUpItself) {
      return false;
    }
    return !Files.exists(repository.doneMarkOf(name));
  }
}
