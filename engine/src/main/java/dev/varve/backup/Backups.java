package dev.varve.backup;

import static java.util.Objects.requireNonNull;

import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.store.Engine;
import dev.varve.internal.store.Environment;
import dev.varve.internal.store.SharedResources;
import dev.varve.internal.store.StoreAccess;
import dev.varve.internal.store.StoreCopy;
import dev.varve.internal.store.StoreImage;
import dev.varve.internal.version.Version;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * A repository of incremental backups. Files are named by their content, so any number of stores,
 * and of restored histories of one, can share it.
 *
 * {@snippet :
 * Backups backups = Backups.at(Path.of("/mnt/backups"));
 * Backup backup = backups.take(store);
 * backups.keepLast(7);
 * backups.restore(backup, Path.of("restored"));
 * }
 *
 * <p>It may be on any NIO file system that lists a file as soon as it is written, such as an object
 * store's: it uses no link, lock or rename. Any calls may run at once, from any processes. One that
 * fails or is killed harms no other backup.
 *
 * <p>Immutable and thread-safe. Every method throws {@code NullPointerException} for a null
 * argument, and those that read the repository throw {@link StoreException} if that fails.
 */
public final class Backups {
  private final Repository repository;
  private final LongConsumer progress;

  private Backups(Repository repository, LongConsumer progress) {
    this.repository = repository;
    this.progress = progress;
  }

  /**
   * The repository in a directory, which the first backup creates. This touches no file.
   *
   * @throws IllegalArgumentException if the path is empty
   */
  public static Backups at(Path repository) {
    if (repository.toString().isEmpty()) {
      throw new IllegalArgumentException("A path given as repository is empty");
    }
    return new Backups(new Repository(repository), _ -> {});
  }

  /**
   * The same repository, whose calls tell of each piece that they read by its length in bytes. A
   * take reads each new file twice: to name it, and to copy it. It reads each shared one once.
   */
  public Backups withProgress(LongConsumer bytesRead) {
    return new Backups(repository, requireNonNull(bytesRead, "bytesRead"));
  }

  /**
   * Backs up a store while its reads and writes go on, and copies only the files that the
   * repository lacks. It reads the copies that it would share, and makes a damaged one again. A
   * store that writes is flushed first. A read-only one is taken as it reads now.
   *
   * <p>The backup has the options of the keyspaces and the change retention, but none of the kept
   * changes. A damaged table is refused unless the repository has a sound copy. A take that makes
   * no progress for a day may be pruned.
   *
   * <p>The files of a read-only store are synced first, so that a power loss cannot take back a
   * write that the backup has. Portable file access cannot do that safely.
   *
   * @throws CorruptionException if a file that is to be copied is damaged
   * @throws IllegalStateException if the store is closed, or inside {@link Store#transact}
   * @throws StoreException if the flush fails, or a disk, or a prune keeps only backups that began
   *     later; what it had written is removed
   */
  public Backup take(Store store) {
    Engine engine = StoreAccess.engineOf(requireNonNull(store, "store"));
    Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
    String source = engine.tables.directory().path().toAbsolutePath().normalize().toString();
    return engine.lifecycle.call(() -> {
      try (StoreImage image = StoreImage.of(engine)) {

        return new Take(repository, image, engine.tables.pool(), progress).run(now, source);
      } catch (IOException e) {
        throw failure("Could not take a backup into ", e);
      }
    });
  }

  /** The backups of all stores, from the oldest, as an unmodifiable list. */
  public List<Backup> list() {
    try {
      List<Backup> backups = new ArrayList<>();
      for (BackupName name : repository.list().backups()) {
        repository
            .find(name)
            .ifPresent(found -> backups.add(new Backup(repository, name, found.description())));
      }
      return List.copyOf(backups);
    } catch (IOException e) {
      throw failure("Could not list the backups in ", e);
    }
  }

  /**
   * Makes a store of a backup, in a directory that is missing or empty. After a failure the
   * directory is as it was. After a kill it does not open as a store, and the next restore takes it
   * over.
   *
   * @throws CorruptionException if a file of the backup is damaged or missing
   * @throws StoreException if the directory is not empty, the repository lacks the backup, or a
   *     disk fails
   * @throws IllegalArgumentException if the path is empty or not on the default file system
   */
  public void restore(Backup backup, Path directory) {
    if (!directory.getFileSystem().equals(FileSystems.getDefault())
        || directory.toString().isEmpty()) {
      throw new IllegalArgumentException(
          "A store needs a directory on the default file system, not '" + directory + "'");
    }
    restore(backup, directory, Options.defaults().budget(), Environment.system());
  }

  void restore(Backup backup, Path directory, Budget budget, Environment environment) {
    StoreDirectory target = new StoreDirectory(environment.fileSystem(), directory);
    try (SharedResources shared = SharedResources.acquire(budget, environment);
        StoreCopy copy = new StoreCopy(target, shared.pool)) {
      Description description = describe(backup);
      Version version = description.version(repository.descriptionOf(backup.name()));
      copy.claimForRestore();
      copy.nameFiles(version);
      for (Description.Stored file : description.files()) {
        try (StoredInput input = open(backup, file)) {
          copy.write(file.piece(), (_, page) -> input.readInto(page));
        }
      }
      var _ = copy.commit(version);
    } catch (IOException e) {
      throw Failures.of("Could not restore backup " + backup.id() + " into " + directory, e);
    }
  }

  /**
   * Reads every byte of a backup, and checks it against the SHA-256 that it had in the store.
   *
   * @throws CorruptionException naming the first file that is damaged or missing
   * @throws StoreException if the repository lacks the backup
   */
  public void verify(Backup backup) {
    try {
      for (Description.Stored file : describe(backup).files()) {
        try (StoredInput input = open(backup, file)) {
          input.readAll();
        }
      }
    } catch (IOException e) {
      throw failure("Could not verify backup " + backup.id() + " in ", e);
    }
  }

  /**
   * Deletes all but the last so many backups of each {@linkplain Backup#storeId store}, and the
   * files that only those needed. One whose description is damaged does not count. It also removes
   * what a take that was killed has left, a day later.
   *
   * <p>Before it deletes a backup, it reads newer ones of that store until it finds a sound one. If
   * none is sound, the backup stays.
   *
   * @throws IllegalArgumentException if the count is below 1
   */
  public void keepLast(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("At least one backup must be kept, not " + count);
    }
    try {
      Prune.run(repository, count, new SoundCopies(repository, progress));
    } catch (IOException e) {
      throw failure("Could not prune the backups in ", e);
    }
  }

  private Description describe(Backup backup) throws IOException {
    Description description =
        repository.find(backup.name()).orElseThrow(() -> absent(backup)).description();
    if (description == null) {
      throw new CorruptionException(
          repository.descriptionOf(backup.name()), 0, "the description fails its checksum");
    }
    return description;
  }

  /** A file that is missing is damage only if its backup has not been pruned meanwhile. */
  private StoredInput open(Backup backup, Description.Stored file) throws IOException {
    try {
      return new StoredInput(repository, file, progress);
    } catch (CorruptionException e) {
      throw Files.exists(repository.descriptionOf(backup.name())) ? e : absent(backup);
    }
  }

  private StoreException absent(Backup backup) {
    return new StoreException(repository.root() + " does not have backup " + backup.id());
  }

  private StoreException failure(String action, IOException cause) {
    return Failures.of(action + repository.root(), cause);
  }
}
