package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;

import dev.varve.Store;
import dev.varve.backup.Backup;
import dev.varve.backup.Backups;
import dev.varve.cli.bulk.Staging;
import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.store.StoreCopy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands on a repository of backups. */
@Command(
    name = "backup",
    description = "Takes, checks and restores incremental backups. The store may be in use.",
    subcommands = {
      BackupCommand.Take.class,
      BackupCommand.Listing.class,
      BackupCommand.Verify.class,
      BackupCommand.Restore.class,
      BackupCommand.Prune.class
    },
    footer = {
      "%nExamples:",
      "  varve backup take data /mnt/backups",
      "  varve backup list /mnt/backups",
      "  varve backup verify /mnt/backups",
      "  varve backup restore /mnt/backups latest restored",
      "  varve backup prune /mnt/backups --keep 7"
    })
final class BackupCommand {
  @Command(
      name = "take",
      description = "Backs up a store, and copies only the files that the repository lacks.",
      footer = {"%nExample:", "  varve backup take data /mnt/backups"})
  static final class Take implements Callable<Integer> {
    @Mixin private StoreArgument directory = new StoreArgument();
    @Mixin private JsonOption json = new JsonOption();

    @Parameters(
        index = "1",
        paramLabel = "REPO",
        description = "The repository's folder, which is created if need be.")
    private Path repository = Path.of("");

    @Override
    public Integer call() throws IOException {
      Backup backup;
      try (Store store = directory.openReadOnly();
          Progress progress = new Progress()) {
        PathChecks.requireOutside(repository, directory.path());
        backup = Backups.at(repository).withProgress(progress::addBytes).take(store);
      }
      json.report(
          toJson(backup),
          "took backup %d at sequence %d: %s, of which %s were new"
              .formatted(
                  backup.id(),
                  backup.sequence(),
                  Units.format(backup.bytes()),
                  Units.format(backup.addedBytes())));
      return ExitCode.OK;
    }
  }

  @Command(
      name = "list",
      description = "Prints the backups, from the oldest.",
      footer = {
        "%nEach has its id, taken_at, sequence, bytes, added_bytes and source.",
        "%nExample:",
        "  varve backup list /mnt/backups --json"
      })
  static final class Listing implements Callable<Integer> {
    @Mixin private RepositoryArgument repository = new RepositoryArgument();
    @Mixin private JsonOption json = new JsonOption();

    @Override
    public Integer call() throws IOException {
      List<Backup> backups = repository.open().list();
      StringJoiner lines = new StringJoiner("\n");
      String layout = "%6s  %-20s  %14s  %10s  %10s  %s";
      lines.add(layout.formatted("id", "taken at", "sequence", "size", "added", "store"));
      for (Backup it : backups) {
        lines.add(
            layout.formatted(
                it.id(),
                it.takenAt().truncatedTo(ChronoUnit.SECONDS),
                it.sequence(),
                Units.format(it.bytes()),
                Units.format(it.addedBytes()),
                it.source().isEmpty() ? "(damaged)" : Terminal.escapeControls(it.source())));
      }
      json.print(backups.stream().map(BackupCommand::toJson).toList(), lines.toString());
      return ExitCode.OK;
    }
  }

  @Command(
      name = "verify",
      description = "Reads every byte of backups, and says of each 'ok' or what is damaged.",
      footer = {
        "%nExamples:",
        "  varve backup verify /mnt/backups",
        "  varve backup verify /mnt/backups latest"
      })
  static final class Verify implements Callable<Integer> {
    @Mixin private RepositoryArgument repository = new RepositoryArgument();
    @Mixin private JsonOption json = new JsonOption();

    @Parameters(
        index = "1..*",
        paramLabel = "ID",
        description = "A backup's id, or latest (default: all).")
    private List<String> ids = List.of();

    @Override
    public Integer call() throws IOException {
      List<Fields> results = new ArrayList<>();
      StringJoiner lines = new StringJoiner("\n");
      long damaged = 0;
      try (Progress progress = new Progress()) {
        while (results.isEmpty()) { // A prune may delete all that were listed.
          for (Backup backup :
              ids.isEmpty() ? repository.all() : ids.stream().map(repository::find).toList()) {
            String damage = null;
            try {
              repository.open().withProgress(progress::addBytes).verify(backup);
            } catch (CorruptionException e) {
              damage = e.getMessage();
              damaged++;
            } catch (StoreException e) {
              if (ids.isEmpty() && !repository.open().list().contains(backup)) {
                continue;
              }
              throw e;
            }
            results.add(
                new Fields()
                    .with("id", backup.id())
                    .with("ok", damage == null)
                    .with("message", damage));
            lines.add(backup.id() + ": " + requireNonNullElse(damage, "ok"));
          }
        }
      }
      json.print(results, lines.toString());
      if (damaged > 0) {
        Messages.fail("found damage in " + Messages.count(damaged, "backup"));
      }
      return damaged > 0 ? ExitCode.DAMAGED : ExitCode.OK;
    }
  }

  @Command(
      name = "restore",
      description = "Makes a new store of a backup: all of it, or nothing.",
      footer = {"%nExample:", "  varve backup restore /mnt/backups 3 restored"})
  static final class Restore implements Callable<Integer> {
    @Mixin private RepositoryArgument repository = new RepositoryArgument();
    @Mixin private JsonOption json = new JsonOption();

    @Parameters(index = "1", paramLabel = "ID", description = "The backup's id, or latest.")
    private String id = "";

    @Parameters(index = "2", paramLabel = "NEW", description = "A folder that is missing or empty.")
    private Path target = Path.of("");

    @Override
    public Integer call() throws IOException {
      Backup backup = repository.find(id);
      PathChecks.requireOutside(target, repository.path());
      // The engine takes over the folder of a restore that was killed.
      UsageException.require(
          Staging.holdsNothing(target) || Files.exists(target.resolve(StoreCopy.RESTORING)),
          target + " is not empty; name a new folder");
      try (Progress progress = new Progress()) {
        repository.open().withProgress(progress::addBytes).restore(backup, target);
      } catch (CorruptionException e) {
        Messages.fail(
            String.valueOf(e.getMessage())); // Salvage, which is the usual advice, is for stores.
        return ExitCode.DAMAGED;
      }
      json.report(
          toJson(backup).with("directory", target.toString()),
          "restored backup %d, at sequence %d, into %s"
              .formatted(backup.id(), backup.sequence(), target));
      return ExitCode.OK;
    }
  }

  @Command(
      name = "prune",
      description = "Deletes all but the last backups of each store, and frees their space.",
      footer = {
        """
        %nIt deletes a backup only after it has read a newer one of that store and found it sound. \
        It also removes what a killed take has left, once that is a day old. A running take fails \
        if only backups that began after it are kept.\
        """,
        "%nExample:",
        "  varve backup prune /mnt/backups --keep 7"
      })
  static final class Prune implements Callable<Integer> {
    @Mixin private RepositoryArgument repository = new RepositoryArgument();
    @Mixin private JsonOption json = new JsonOption();

    @Option(
        names = "--keep",
        required = true,
        paramLabel = "COUNT",
        description = "How many to keep of each store: at least 1.")
    private int count;

    @Override
    public Integer call() throws IOException {
      UsageException.requireBetween("--keep", count, 1, Integer.MAX_VALUE);
      Backups backups = repository.open();
      List<Long> deleted = new ArrayList<>(idsOf(backups.list()));
      backups.keepLast(count);
      List<Long> kept = idsOf(backups.list());
      deleted.removeAll(kept);
      json.report(
          new Fields().with("deleted", deleted).with("kept", kept),
          "deleted " + Messages.count(deleted.size(), "backup") + ", and kept " + kept.size());
      return ExitCode.OK;
    }
  }

  private static List<Long> idsOf(List<Backup> backups) {
    return backups.stream().map(Backup::id).toList();
  }

  private static Fields toJson(Backup backup) {
    return new Fields()
        .with("id", backup.id())
        .with("taken_at", backup.takenAt().toString())
        .with("sequence", backup.sequence())
        .with("bytes", backup.bytes())
        .with("added_bytes", backup.addedBytes())
        .with("source", backup.source());
  }
}
