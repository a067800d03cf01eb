package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.BlobFile;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.table.Origin;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableCheck;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeptChanges;
import dev.varve.internal.version.ManifestReader;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogManager;
import dev.varve.internal.write.LogReplay;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.options.KeyspaceOptions;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Reads the manifest, the logs and every table and blob file from the device, and throws on any
 * damage.
 */
public final class Verifier {
  private final TableContext context;
  private final Views views;

  private final Lifecycle lifecycle;
  private final Engine engine;

  public Verifier(Engine engine) {
    this.engine = engine;
    this.context = engine.tables;
    this.views = engine.views;
    this.lifecycle = engine.lifecycle;
  }

  public void verify() {
    Follower follower = engine.follower();
    if (follower != null) {
      follower.verify();
    } else {
      LogManager logManager = requireNonNull(engine.logManager());
      logManager.betweenWrites(
          () -> engine.installer.whilePaused(end -> verifyManifestAndLogs(logManager, end)));
    }
    CorruptionException first = null;
    try (RetainedTables tables = new RetainedTables(views)) {
      for (LiveFile file :
          Stream.concat(tables.live().blobs().stream(), tables.live().all().stream()).toList()) {
        try {
          verify(file);
        } catch (CorruptionException e) {
          // Go on, so that the statistics list all damaged files.
          first = first == null ? e : first;
        }
      }
    }
    if (first != null) {
      throw first;
    }
    verifyKept();
  }

  /**
   * Checks the logs and ingested tables kept for the change feed. A missing one is no error, since
   * it may just have passed out of the retention. A feed that needs it reports that itself.
   */
  private void verifyKept() {
    Version version = views.current().version();
    StoreDirectory directory = context.directory();
    for (KeptChanges.Segment segment : version.kept().segments()) {
      for (KeptChanges.Log log : segment.logs()) {
        lifecycle.checkOpen();
        Path path = KeptChanges.fileOf(log).pathIn(directory);
        try (RecordReader records =
            RecordReader.open(
                directory.fileSystem(),
                path,
                FileType.LOG,
                OptionalLong.of(log.salt()),
                context.pool(),
                RecordReader.Reads.UNCACHED)) {
          while (records.next()) {
            // Each has been checked.
          }
          if (records.scanTail().provenSynced() > records.end()) {
            throw keptDamage(path, records.end());
          }
        } catch (NoSuchFileException noLongerKept) {
          // The retention has passed it.
        } catch (IOException e) {
          throw Failures.of("Could not verify " + path, e);
        }
      }
    }
    version.kept().commits().stream()
        .flatMap(commit -> commit.parts().stream())
        .flatMap(part -> part.tables().stream())
        .forEach(this::verifyKept);
  }

  private void verifyKept(TableInfo info) {
    FileSystem files = context.directory().fileSystem();
    Path path = KeptChanges.fileOf(info).pathIn(context.directory());
    TableSettings settings =
        TableSettings.of(engine.options, KeyspaceOptions.defaults(), Origin.UNKNOWN);
    Table table = Table.at(path, context, info, settings);
    try (OpenFile file = files.open(path, FileSystem.Mode.READ)) {
      file.advise(OpenFile.Advice.DONT_NEED); // The page cache may hide damage.
      try {
        table.checkFrames(lifecycle::checkOpen);
      } catch (CorruptionException e) {
        if (files.kind(path) != FileSystem.Kind.MISSING) {
          throw keptDamage(path, e.offset());
        }
      }
    } catch (NoSuchFileException noLongerKept) {
      // The retention has passed it.
    } catch (IOException e) {
      throw Failures.of("Could not verify " + path, e);
    } finally {
      table.release();
    }
  }

  private static CorruptionException keptDamage(Path path, long offset) {
    return new CorruptionException(
        path,
        offset,
        "a commit that is kept for the change feed fails its checksum. No row needs the file: delete it, and feeds that have not passed it start anew");
  }

  private void verify(LiveFile file) {
    boolean wasDamaged = context.damage().all().contains(file.number());
    if (wasDamaged) {
      file.reopenDescriptor(); // A sound copy may have been put in its place.
    }
    if (file instanceof Table table) {
      TableCheck.verifyOnDevice(context, table, lifecycle::checkOpen);
    } else {
      ((BlobFile) file).verify(lifecycle::checkOpen);
    }
    if (wasDamaged) {
      context.damage().forget(number -> number == file.number());
    }
  }

  /** Unlike recovery, this knows what the files must hold, so it accepts no torn tail. */
  private void verifyManifestAndLogs(LogManager logManager, long manifestEnd) {
    if (engine.health.inOutage()) {
      return; // Both are known to be unsound, and are about to be replaced.
    }
    ReadView view = views.current();
    StoreDirectory directory = context.directory();
    try {
      ManifestReader manifest = new ManifestReader(directory, context.pool());
      if (!manifest.read(RecordReader.Reads.UNCACHED).equals(view.version())) {
        throw new CorruptionException(directory.manifest(), 0, "an edit has been lost");
      }
      // Even a record that changes nothing must be sound, since the next edit comes after it.
      if (manifest.end() < manifestEnd) {
        throw new CorruptionException(
            directory.manifest(), manifest.end(), "the last record fails its checksum");
      }
      Version expected = view.version().apply(Edit.of(logManager.log().end()));
      new LogReplay(directory, context.pool(), expected, RecordReader.Reads.UNCACHED)
          .replay(_ -> {});
    } catch (NoSuchFileException e) {
      throw new CorruptionException(directory.manifest(), 0, "the file is missing");
    } catch (IOException e) {
      throw Failures.of("Could not verify " + directory.path(), e);
    }
  }
}
