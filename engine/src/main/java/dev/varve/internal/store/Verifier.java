package dev.varve.internal.store;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.BlobFile;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableCheck;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.ManifestReader;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogManager;
import dev.varve.internal.write.LogReplay;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the manifest, the logs and every table and blob file from the device, and throws on any
 * damage.
 */
public final class Verifier {
  private final TableContext context;
  private final Views views;
  private final Installer installer;
  private final Health health;
  private final Lifecycle lifecycle;
  private final @Nullable LogManager logManager;

  /** A read-only store has no log manager. */
  public Verifier(
      TableContext context,
      Views views,
      Installer installer,
      Health health,
      Lifecycle lifecycle,
      @Nullable LogManager logManager) {
    this.context = context;
    this.views = views;
    this.installer = installer;
    this.health = health;
    this.lifecycle = lifecycle;
    this.logManager = logManager;
  }

  public void verify() {

    if (logManager == null) {
      verifyManifestAndLogs();
    } else {
      logManager.betweenWrites(() -> installer.whilePaused(this::verifyManifestAndLogs));
    }
    CorruptionException first = null;
    try (RetainedTables tables = new RetainedTables(views)) {
      for (LiveFile file :
          Stream.concat(tables.live().blobs().stream(), tables.live().all().stream()).toList()) {
        try {
          verify(file);
        } catch (CorruptionException e) {
          first = first == null ? e : first; // It goes on, so that the figures name all damage.
        }
      }
    }
    if (first != null) {
      throw first;
    }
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
  private void verifyManifestAndLogs() {
    if (health.inOutage()) {
      return; // Both are known to be unsound, and are about to be replaced.
    }
    ReadView view = views.current();
    StoreDirectory directory = context.directory();
    try {
      if (!new ManifestReader(directory, context.pool())
          .read(RecordReader.Reads.UNCACHED)
          .equals(view.version())) {
        throw new CorruptionException(directory.manifest(), 0, "an edit has been lost");
      }
      Version expected =
          logManager == null
              ? view.version()
              : view.version().apply(Edit.of(logManager.log().end()));
      new LogReplay(directory, context.pool(), expected, RecordReader.Reads.UNCACHED)
          .replay(_ -> {});
    } catch (NoSuchFileException e) {
      throw new CorruptionException(directory.manifest(), 0, "the file is missing");
    } catch (IOException e) {
      throw Failures.of("Could not verify " + directory.path(), e);
    }
  }
}
