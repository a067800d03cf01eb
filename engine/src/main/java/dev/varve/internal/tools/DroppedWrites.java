package dev.varve.internal.tools;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.FileName;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * The intact writes that earlier opens dropped because they followed damage in a log. They are read
 * from the logs that those opens kept.
 *
 * <p>They are newer than all that such an open replayed, and older than all writes after it. But
 * the store has reused their sequence numbers for those later writes, so salvage shifts the later
 * ones up to make room.
 */
final class DroppedWrites implements AutoCloseable {
  /**
   * One kept log.
   *
   * @param replayed the last sequence number that the open replayed
   * @param shift what to add to the sequence numbers of its writes
   */
  record Log(Path path, long replayed, long shift, Memtable writes) {
    long span() {
      return writes.lastSequence() - replayed;
    }
  }

  private final TableContext context;
  private final Inventory inventory;
  private final Findings findings;
  private final List<Log> logs = new ArrayList<>();

  DroppedWrites(TableContext context, Inventory inventory, Findings findings) {
    this.context = context;
    this.inventory = inventory;
    this.findings = findings;
  }

  void read() throws IOException {
    StoreDirectory directory = context.directory();
    Version version = inventory.version();
    // An open that did not get to its commit has left the log under both names.
    Set<Long> readAlready =
        directory.list(Numbered.LOG).tailSet(version == null ? 0 : version.flushed().firstLog());
    List<FileName> kept =
        directory.ownFiles().stream()
            .filter(name -> name.type() == Numbered.DROPPED && !readAlready.contains(name.number()))
            .sorted(Comparator.comparingLong(FileName::number))
            .toList();
    long shift = 0;
    for (FileName name : kept) {
      Memtable writes =
          new Memtable(context.pool(), LoggedWrites.FILTER_SIZE_BYTES, Version.NO_LOG, name.tag());
      Log log = new Log(directory.file(name), name.tag(), shift, writes);
      logs.add(log);
      // The damaged records may have been for any key.
      findings.damageToAll(
          new CorruptionException(log.path(), 0, "an open dropped writes from it, after damage"));
      LoggedWrites.scavenge(
          context, log.path(), name.number(), version, findings, batch -> add(log, batch));
      shift += log.span();
    }
  }

  List<Log> logs() {
    return logs;
  }

  /**
   * Shifts a sequence number of the store's tables or logs past the dropped writes that precede it.
   */
  long place(long sequence) {
    long placed = sequence;
    for (Log log : logs) {
      placed += sequence > log.replayed() ? log.span() : 0;
    }
    return placed;
  }

  @Override
  public void close() {
    logs.forEach(log -> log.writes().close());
  }

  private void add(Log log, Decoder batch) {
    BatchReader write = new BatchReader();
    write.open(batch);
    while (write.next()) {
      if (write.sequence() > log.writes().lastSequence()) {
        if (log.writes().tree(write.keyspace()) == null) {
          inventory.noteLogged(write.keyspace());
        }
        log.writes().add(write);
        log.writes().publish(write.sequence());
      }
    }
  }
}
