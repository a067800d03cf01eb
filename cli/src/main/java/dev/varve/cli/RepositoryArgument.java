package dev.varve.cli;

import dev.varve.backup.Backup;
import dev.varve.backup.Backups;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Parameters;

/** The repository of backups that a command reads. */
final class RepositoryArgument {
  @Parameters(index = "0", paramLabel = "REPO", description = "The repository's folder.")
  private Path folder = Path.of("");

  Path path() {
    return folder;
  }

  Backups open() {
    PathChecks.requireFolder(folder, "repository");
    return Backups.at(folder);
  }

  /** Fails if there is none, so that a wrong path does not pass for a sound repository. */
  List<Backup> all() {
    List<Backup> backups = open().list();
    UsageException.require(!backups.isEmpty(), "no backups in " + folder);
    return backups;
  }

  /** By its id, or the word {@code latest}. */
  Backup find(String id) {
    List<Backup> backups = all();
    return id.equalsIgnoreCase("latest")
        ? latestOf(backups)
        : backups.stream()
            .filter(it -> id.matches("0*" + it.id()))
            .findAny()
            .orElseThrow(() ->
                new UsageException(
                    "no backup '%s' in %s; the oldest is %d and the latest %d"
                        .formatted(id, folder, backups.getFirst().id(), backups.getLast().id())));
  }

  private Backup latestOf(List<Backup> backups) {
    Map<Long, String> byStore = new LinkedHashMap<>();
    for (Backup it : backups) {
      if (it.storeId() != 0) {
        byStore.put(it.storeId(), it.id() + " of " + Terminal.escapeControls(it.source()));
      }
    }
    UsageException.require(
        byStore.size() <= 1,
        "%s has backups of several stores, so give an id; the latest are %s"
            .formatted(folder, String.join(", ", byStore.values())));
    return backups.getLast();
  }
}
