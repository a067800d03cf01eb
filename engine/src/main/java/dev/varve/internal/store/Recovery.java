package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.compaction.Flush;
import dev.varve.internal.compaction.JobContext;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.DirectoryGuard;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileName;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.Resync;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.Views;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.ListedFiles;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.FlushSpace;
import dev.varve.internal.write.FullDisk;
import dev.varve.internal.write.LogManager;
import dev.varve.internal.write.LogReplay;
import dev.varve.io.NoSpaceException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Replays the logs into new tables, and commits them with a new log under a new manifest.
 *
 * <p>Renaming that manifest is the one commit point, so a crash before it changes nothing. No old
 * file is appended to or trusted to be durable: after a failed sync, data can be readable and yet
 * not on the disk.
 *
 * <p>If the disk has no room for that, the logs are replayed into memory, and the store opens in an
 * outage that ends with the same step. Until then it relies on the old files, so it first makes
 * them durable in place.
 */
final class Recovery {
  private final JobContext jobs;
  private final Views views;

  private final Installer installer;
  private final MemtableShare.Account memory;
  private final StoreDirectory directory;
  private final Version version;

  /**
   * The store's files before this open. They are listed once, since that is slow in a large store.
   */
  private final Set<FileName> found;

  private final BatchReader writes = new BatchReader();
  private final List<Edit.Change> changes = new ArrayList<>();
  private final DroppedTails dropped;
  private Memtable memtable;
  private boolean staysInMemory;
  private boolean hasReportedTails;

  Recovery(JobContext jobs, Installer installer, MemtableShare.Account memory) throws IOException {
    this.jobs = jobs;
    this.views = jobs.views();

    this.installer = installer;
    this.memory = memory;
    this.directory = jobs.tables().directory();
    this.version = views.current().version();
    this.found = new LinkedHashSet<>(directory.ownFiles());
    this.dropped = new DroppedTails(jobs.tables(), jobs.events(), /* isReadOnly= */ false);
    this.memtable = views.current().active().next(version.flushed());
  }

  /** A log number that has never been used. */
  long nextLogNumber() {
    long highest =
        found.stream()
            .filter(name -> name.type() == StoreDirectory.Numbered.LOG)
            .mapToLong(FileName::number)
            .max()
            .orElse(0);
    return Math.max(version.flushed().firstLog(), highest) + 1;
  }

  /** Makes the store ready for writes. If it is damaged, no file that it had is deleted. */
  void recover(LogManager logManager) throws IOException {
    checkVersion();
    directory.discard(directory.path().resolve(FlushSpace.NAME));
    if (version.flushed().firstLog() == Version.NO_LOG) {
      // Creation may have been killed before it synced the directory. If a new log then survived a
      // crash and the manifest did not, the store would look damaged.
      directory.sync();
    }
    try {
      replayLogs();
      logManager.restart(new Edit(changes), memtable.lastSequence());
    } catch (NoSpaceException e) {
      startWithoutSpace(logManager, Failures.of("Could not replay the logs", e));
      return;
    } catch (DiskFullException e) {
      startWithoutSpace(logManager, e);
      return;
    }
    dropped.renameOtherLogs();
    deleteUnusedFiles();
    // Failed deletions only log a warning, so check here that the directory has not been lost.
    requireNonNull(DirectoryGuard.of(directory.fileSystem())).requireManifest();
  }

  /** Throws if a file needs a codec that cannot be loaded. */
  static void requireCodecs(Version version) {
    if (version.tables().anyMatch(table -> table.codec() == Codecs.ZSTD)
        || version.blobs().anyMatch(file -> file.codec() == Codecs.ZSTD)) {
      Codecs.requireZstd();
    }
  }

  private void replayIntoActiveMemtable() throws IOException {
    memtable = views.current().active();
    staysInMemory = true;
    try {
      readLogs();
    } finally {
      memory.setActive(memtable.heldBytes());
    }
  }

  private void startWithoutSpace(LogManager logManager, StoreException cause) throws IOException {
    if (cause.isOutcomeUnknown()) {
      throw cause; // The manifest may no longer be the one that was read.
    }
    replayIntoActiveMemtable();
    dropped.linkLogs();
    long firstLog = version.flushed().firstLog();
    if (firstLog != Version.NO_LOG && version.seal() == null) {
      for (long log : directory.list(StoreDirectory.Numbered.LOG).tailSet(firstLog, true)) {
        Resync.run(
            directory.fileSystem(),
            directory.file(StoreDirectory.Numbered.LOG, log),
            jobs.tables().pool());
      }
    }
    directory.sync();
    Resync.run(directory.fileSystem(), directory.manifest(), jobs.tables().pool());
    requireNonNull(DirectoryGuard.of(directory.fileSystem())).adoptManifest();
    logManager.startWithoutSpace(cause, dropped::renameOtherLogs);
    deleteUnusedFiles();
  }

  private void checkVersion() {
    Optional<Path> missing = ListedFiles.firstMissing(directory, version, found::contains);
    if (missing.isPresent()) {
      throw new CorruptionException(missing.get(), 0, "the file is missing");
    }
    requireCodecs(version);
    directory.skipTo(version.identity().nextFileNumber());

    for (FileName name : found) {
      if (name.type() != StoreDirectory.Numbered.LOG
          && name.type() != StoreDirectory.Numbered.DROPPED) {
        directory.skipTo(name.number() + 1);
      }
    }
  }

  private void replayLogs() throws IOException {
    try {
      readLogs();
      flush();
      dropped.linkLogs();
    } catch (Throwable e) {
      memtable.close();
      installer.abandon(new Edit(changes));
      throw e;
    }
  }

  private void readLogs() throws IOException {
    List<LogReplay.DroppedTail> tails =
        new LogReplay(directory, jobs.tables().pool(), version, RecordReader.Reads.CACHED)
            .replay(this::replay);
    if (!hasReportedTails) {
      hasReportedTails = true;
      dropped.reportManifest();
      dropped.reportLogs(tails, memtable.lastSequence());
    }
    long previous = memtable.lastSequence();
    for (Edit.DeleteRange delete : version.unloggedDeletes()) {
      if (delete.sequence() <= previous) {
        throw new CorruptionException(
            directory.manifest(), 0, "its range deletes are out of order");
      }
      previous = delete.sequence();
    }
    FullDisk.apply(version.unloggedDeletes(), memtable);
    memtable.publish(Math.max(memtable.lastSequence(), version.dropSequence()));
  }

  /**
   * Replays one batch. It may be split across flushes, so it fits any budget. That is safe because
   * recovery commits all its tables in one edit.
   */
  private void replay(Decoder batch) throws IOException {

    writes.open(batch);
    long end = version.endOfLogged();
    long last = memtable.lastSequence();
    while (writes.next() && writes.sequence() < end) {
      if (writes.sequence() <= last || writes.keyspace() >= version.identity().nextKeyspaceId()) {
        throw batch.damaged("a write does not fit the manifest or the writes before it");
      }
      if (memtable.isFull() && !staysInMemory) {
        memtable.publish(last);
        flush();
      }
      LiveKeyspace keyspace = views.current().tables().keyspace(writes.keyspace());
      if (keyspace != null) {
        keyspace.noteWrite(writes);
        memtable.add(writes);
      }
      last = writes.sequence();
    }
    memtable.publish(last);
  }

  private void flush() throws IOException {
    if (!memtable.isEmpty()) {
      changes.addAll(new Flush(jobs, List.of(memtable), false).complete().changes());
    }
    memtable.close();
    memtable = memtable.next(new Edit.Flushed(memtable.lastSequence(), Version.NO_LOG));
  }

  private void deleteUnusedFiles() {
    LiveVersion live = views.current().tables();
    long firstLog = live.version().flushed().firstLog();
    Set<FileName> kept =
        live.version()
            .kept()
            .files()
            .map(file -> file.nameIn(directory))
            .collect(Collectors.toSet());
    for (FileName name : found) {
      boolean used =
          switch (name.type()) {
            case LOG -> firstLog != Version.NO_LOG && name.number() >= firstLog;
            // Compare the whole name, since a diverged copy of the store may have used the same
            // number.
            case TABLE, BLOB ->
                live.contains(name.number())
                    && name.equals(directory.nameOf(name.type(), name.number()));
            case DRAFT -> false;
            case DROPPED -> true;
            case CHANGES -> kept.contains(name);
          };
      if (!used) {
        directory.discard(directory.file(name));
      }
    }
  }
}
