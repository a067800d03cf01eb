package dev.varve.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.internal.batch.BatchReader;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.compaction.Flush;
import dev.varve.internal.compaction.JobContext;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.DirectoryGuard;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileName;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.log.RecordReader;
import dev.varve.internal.manifest.ListedFiles;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.pacing.MemtableShare;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.Mergers;
import dev.varve.internal.state.Views;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.wal.LogReplay;
import dev.varve.internal.write.FlushSpace;
import dev.varve.internal.write.FullDisk;
import dev.varve.internal.write.WriteHead;
import dev.varve.io.NoSpaceException;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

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
public final class Recovery {
  private final JobContext jobs;
  private final Views views;
  private final Options options;
  private final Installer installer;
  private final MemtableShare.Account memory;
  private final StoreDirectory directory;
  private final Catalog catalog;
  private final BatchReader writes = new BatchReader();
  private final List<Edit.Change> changes = new ArrayList<>();
  private final DroppedTails dropped;
  private Memtable memtable;
  private boolean staysInMemory;
  private boolean hasReportedTails;
  private long replayedBytes;

  public Recovery(
      JobContext jobs, Options options, Installer installer, MemtableShare.Account memory) {
    this.jobs = jobs;
    this.views = jobs.views();
    this.options = options;
    this.installer = installer;
    this.memory = memory;
    this.directory = jobs.tables().directory();
    this.catalog = views.current().catalog();
    this.dropped = new DroppedTails(jobs.tables(), jobs.events(), options.isReadOnly());
    this.memtable = views.current().active().next(catalog.flushed());
  }

  /** A log number that has never been used. */
  public static long nextLogNumber(StoreDirectory directory, Catalog catalog) throws IOException {
    return Math.max(catalog.flushed().firstLog(), directory.highest(StoreDirectory.Numbered.LOG))
        + 1;
  }

  /** Makes the store ready for writes. If it is damaged, no file that it had is deleted. */
  public void recover(WriteHead head) throws IOException {
    checkCatalog();
    directory.discard(directory.path().resolve(FlushSpace.NAME));
    if (catalog.flushed().firstLog() == Catalog.NO_LOG) {
      // Creation may have been killed before it synced the manifest's name, and a log that outlasts
      // its manifest looks like damage.
      directory.sync();
    }
    try {
      replayLogs();
      head.restart(new Edit(changes), memtable.lastSequence());
    } catch (NoSpaceException e) {
      startWithoutSpace(head, Failures.of("Could not replay the logs", e));
      return;
    } catch (DiskFullException e) {
      startWithoutSpace(head, e);
      return;
    }
    dropped.renameOtherLogs();
    deleteUnusedFiles();
    // A deletion that fails only warns, also where the cause is that the directory has been lost.
    ListedFiles.requireReopenable(directory, views.current().catalog());
  }

  /**
   * Replays the logs into the active memtable, however long they are, and changes no file. Returns
   * the bytes of their batches.
   */
  public long replayInMemory() throws IOException {
    checkCatalog();
    replayIntoActiveMemtable();
    return replayedBytes;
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

  private void startWithoutSpace(WriteHead head, StoreException cause) throws IOException {
    if (cause.isOutcomeUnknown()) {
      throw cause; // The manifest may no longer be the one that was read.
    }
    replayIntoActiveMemtable();
    dropped.linkLogs();
    long firstLog = catalog.flushed().firstLog();
    if (firstLog != Catalog.NO_LOG && catalog.seal() == null) {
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
    head.startWithoutSpace(cause, dropped::renameOtherLogs);
    deleteUnusedFiles();
  }

  private void checkCatalog() throws IOException {
    Mergers.toRecord(options, catalog.keyspaces().values()); // Refuses a wrong one early.
    Optional<Path> missing = ListedFiles.firstMissing(directory, catalog);
    if (missing.isPresent()) {
      throw new CorruptionException(missing.get(), 0, "the file is missing");
    }
    if (catalog.tables().anyMatch(table -> table.codec() == Codecs.ZSTD)
        || catalog.blobs().anyMatch(file -> file.codec() == Codecs.ZSTD)) {
      Codecs.requireZstd();
    }
    directory.skipTo(catalog.identity().nextFileNumber());

    for (FileName name : directory.ownFiles()) {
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
        new LogReplay(directory, jobs.tables().pool(), catalog, RecordReader.Reads.CACHED)
            .replay(this::replay);
    if (!hasReportedTails) {
      hasReportedTails = true;
      dropped.reportManifest();
      dropped.reportLogs(tails, memtable.lastSequence());
    }
    long previous = memtable.lastSequence();
    for (Edit.DeleteRange delete : catalog.unloggedDeletes()) {
      if (delete.sequence() <= previous) {
        throw new CorruptionException(
            directory.manifest(), 0, "its range deletes are out of order");
      }
      previous = delete.sequence();
    }
    FullDisk.apply(catalog.unloggedDeletes(), memtable);
  }

  /** The commit is atomic, so a batch may be split across tables, and fits any budget. */
  private void replay(Decoder batch) throws IOException {
    replayedBytes += batch.remaining();
    writes.open(batch);
    List<Edit.DeleteRange> unlogged = catalog.unloggedDeletes();
    long end = unlogged.isEmpty() ? Long.MAX_VALUE : unlogged.getFirst().sequence();
    while (writes.next() && writes.sequence() < end) {
      if (writes.sequence() <= memtable.lastSequence()
          || writes.keyspace() >= catalog.identity().nextKeyspaceId()) {
        throw batch.damaged("a write does not fit the manifest or the writes before it");
      }
      if (memtable.isFull() && !staysInMemory) {
        flush();
      }
      LiveKeyspace keyspace = views.current().tables().keyspace(writes.keyspace());
      if (keyspace != null) {
        keyspace.noteWrite(writes);
        memtable.add(writes);
      }
      memtable.publish(writes.sequence());
    }
  }

  private void flush() throws IOException {
    if (!memtable.isEmpty()) {
      changes.addAll(new Flush(jobs, List.of(memtable), false).complete().changes());
    }
    memtable.close();
    memtable = memtable.next(new Edit.Flushed(memtable.lastSequence(), Catalog.NO_LOG));
  }

  private void deleteUnusedFiles() throws IOException {
    LiveTables live = views.current().tables();
    long firstLog = live.catalog().flushed().firstLog();
    for (FileName name : directory.ownFiles()) {
      Path file = directory.file(name);
      boolean used =
          switch (name.type()) {
            case LOG -> firstLog != Catalog.NO_LOG && name.number() >= firstLog;
            // A copy of another history of the store may have left a file of the same number.
            case TABLE, BLOB ->
                live.contains(name.number())
                    && file.equals(directory.file(name.type(), name.number()));
            case DRAFT -> false;
            case DROPPED -> true;
          };
      if (!used) {
        directory.discard(file);
      }
    }
  }
}
