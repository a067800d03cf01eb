package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileCopies;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.table.BlobFile;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.table.Table;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogFormat;
import dev.varve.internal.write.LogManager;
import dev.varve.io.CannotSyncException;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of a store at one point in time, which stay readable until this is closed. */
public final class StoreImage implements AutoCloseable {
  /**
   * A table, a blob file or a prefix of a log. Its type, number, salt and length identify its
   * content.
   */
  public record Piece(Numbered type, long number, long salt, long bytes) {}

  private final Engine engine;
  private final StoreDirectory directory;
  private final Map<Piece, OpenFile> logs = new LinkedHashMap<>();
  private final Map<Piece, LiveFile> files = new LinkedHashMap<>();
  private @Nullable RetainedTables retained;
  private @Nullable Version version;
  private long sequence;

  private StoreImage(Engine engine) {
    this.engine = engine;
    this.directory = engine.tables.directory();
  }

  /**
   * Captures a store. A writable store is flushed first, and writes go on meanwhile. A read-only
   * store is captured as it is, with its logs.
   */
  public static StoreImage of(Engine engine) {
    StoreImage image = new StoreImage(engine);
    try {
      LogManager logManager = engine.logManager();
      if (logManager != null) {
        logManager.drops.run(() -> image.captureFlushed(logManager));
      } else {
        engine.writeLock.run(() -> image.captureWithLogs(requireNonNull(engine.follower())));
      }
      return image;
    } catch (Throwable e) {
      image.close();
      throw e;
    }
  }

  /** What the manifest of a copy must say. */
  public Version version() {
    return requireNonNull(version);
  }

  LiveVersion live() {
    return requireNonNull(retained).live();
  }

  public long sequence() {
    return sequence;
  }

  public List<Piece> pieces() {
    return Stream.concat(files.keySet().stream(), logs.keySet().stream()).toList();
  }

  /** Where a table or blob file is, unless a writer has deleted it under a reader. */
  Path pathOf(Piece piece) {
    return requireNonNull(files.get(piece)).path();
  }

  /** Throws if a checksum fails. A log's were checked when it was replayed. */
  public void check(Piece piece) {
    LiveFile file = files.get(piece);
    if (file != null) {
      file.checkFrames(engine.lifecycle::checkOpen);
    }
  }

  /** Takes the bytes of a piece. */
  @FunctionalInterface
  public interface Reading {
    void from(FileCopies.Source bytes) throws IOException;
  }

  public void read(Piece piece, Reading reading) throws IOException {
    OpenFile log = logs.get(piece);
    try (OpenFile table =
        log != null ? null : directory.fileSystem().open(pathOf(piece), FileSystem.Mode.READ)) {
      FileCopies.Source bytes =
          FileCopies.startOf(requireNonNull(log != null ? log : table), piece.bytes());
      reading.from((position, page) -> {
        engine.lifecycle.checkOpen();
        return bytes.read(position, page);
      });
    }
  }

  /**
   * Syncs the logs and the manifest that a read-only store has read. Otherwise a power loss could
   * undo writes that are in this image, and the store would reuse their sequence numbers.
   */
  public void sync() {
    // Linux reports a failed sync to every descriptor. On other systems, this sync could consume
    // the error that the writer needs to see.
    boolean isHarmless = !directory.unboundFileSystem().equals(Platform.portableFileSystem());
    if (!engine.options.isReadOnly() || version().seal() != null || !isHarmless) {
      return;
    }
    try (OpenFile manifest =
        directory.fileSystem().open(directory.manifest(), FileSystem.Mode.READ)) {
      directory.sync(); // First, since its failure tells a read-only medium from a failing disk.
      for (OpenFile log : logs.values()) {
        log.sync();
      }
      manifest.sync();
    } catch (CannotSyncException readOnlyMedium) {
      // Nothing on it can be undone.
    } catch (IOException e) {
      throw Failures.of("Could not sync the store in " + directory.path(), e);
    }
  }

  @Override
  public void close() {
    logs.values().forEach(Failures::closeQuietly);
    logs.clear();
    if (retained != null) {
      retained.close();
    }
  }

  private void captureFlushed(LogManager logManager) {
    // Hold a snapshot. On a full disk, a later range delete could otherwise remove tables before
    // the delete itself is flushed.
    try (ReadPoint _ = engine.snapshots.now("checkpoint")) {
      logManager.flush();
      Version flushed = retain();
      sequence = flushed.flushed().lastSequence();
      version = flushed.apply(Edit.of(new Edit.Flushed(sequence, Version.NO_LOG)));
    }
  }

  private void captureWithLogs(Follower follower) {
    Version seen = retain();
    version = seen;
    sequence = engine.views.current().sequence();
    follower
        .logEnds()
        .forEach((log, end) -> {
          Path path = directory.file(Numbered.LOG, log);
          Piece piece =
              new Piece(Numbered.LOG, log, LogFormat.salt(seen.identity().storeId(), log), end);
          try {
            logs.put(piece, directory.fileSystem().open(path, FileSystem.Mode.READ));
          } catch (IOException e) {
            throw Failures.of("Could not read " + path, e);
          }
        });
  }

  private Version retain() {
    retained = new RetainedTables(engine.views);
    LiveVersion live = retained.live();
    for (Table table : live.all()) {
      files.put(
          new Piece(Numbered.TABLE, table.number(), table.info().salt(), table.info().fileBytes()),
          table);
    }
    for (BlobFile file : live.blobs()) {
      files.put(
          new Piece(Numbered.BLOB, file.number(), file.info().salt(), file.info().fileBytes()),
          file);
    }
    return live.version().withoutKept();
  }
}
