package dev.varve.internal.compaction;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.policy.Parts;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.Terrain;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.TableCheck;
import dev.varve.internal.tree.BlobUses;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.TableInfo;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Carries out a {@link Plan}, as parts that cover its keys between them and can run on several
 * threads. The part that ends last returns the whole edit, and the others one with no changes. If a
 * part fails, all are given up.
 */
public final class Compaction implements AutoCloseable {
  final StoreState state;
  final LiveKeyspace keyspace;
  final Plan plan;
  final Terrain terrain;
  final Set<Long> evacuating;
  private final RetainedTables inputs;
  private final long newRun;
  private final long entries;

  // Guarded by this.
  private final ArrayDeque<KeyRange> unstarted;
  private int unfinished;
  private boolean abandoned;
  private Output.Files outputs = Output.Files.NONE;
  private long entriesRead;
  private long tableBytesWritten;
  private long bytesWritten;
  private long nanos;

  /** It takes over {@code inputs}, which keep its files even if the keyspace is dropped. */
  public Compaction(
      StoreState state,
      LiveKeyspace keyspace,
      Plan plan,
      Terrain terrain,
      Set<Long> evacuating,
      RetainedTables inputs) {
    this.state = state;
    this.keyspace = keyspace;
    this.plan = plan;
    this.terrain = terrain;
    this.evacuating = evacuating;
    this.inputs = inputs;
    newRun = state.directory().newFileNumber();
    entries = Run.entriesOf(plan.tables());
    unstarted = new ArrayDeque<>(Parts.of(plan, terrain, state.options().budget().threads()));
    unfinished = unstarted.size();
  }

  public LiveKeyspace keyspace() {
    return keyspace;
  }

  public Plan plan() {
    return plan;
  }

  /** A part that nobody has taken yet. */
  public synchronized Optional<Job> takePart() {
    return Optional.ofNullable(unstarted.poll()).map(range -> new CompactionPart(this, range));
  }

  public synchronized boolean hasUntakenParts() {
    return !unstarted.isEmpty();
  }

  /** The share of the input that has been read. */
  public synchronized double progress() {
    return entries == 0 ? 0 : (double) entriesRead / entries;
  }

  /** The size of the tables that it has written for that share. */
  public synchronized long tableBytesWritten() {
    return tableBytesWritten;
  }

  /** Reports the compaction, once its edit has been installed. */
  public synchronized void announce() {
    String verb =
        switch (plan.action()) {
          case MOVE -> "Moved into";
          case DROP -> "Dropped from";
          case MERGE -> "Merged into";
        };
    String what = verb + " level " + plan.outputLevel() + ": " + plan.tables().size() + " tables";
    long bytesRead = plan.action() == Plan.Action.MERGE ? Run.bytesOf(plan.tables()) : 0;
    state.events().compacted(keyspace.name(), what, bytesRead, bytesWritten, nanos);
  }

  /** No part may be under way. */
  @Override
  public void close() {
    abandon();
    inputs.close();
  }

  LiveTables tables() {
    return inputs.live();
  }

  synchronized boolean isAbandoned() {
    return abandoned;
  }

  synchronized void advanced(long moreEntries, long moreTableBytes, long moreNanos) {
    entriesRead += moreEntries;
    tableBytesWritten += moreTableBytes;
    nanos += moreNanos;
    state.counters().compactionNanos.add(moreNanos);
  }

  /** Takes over the files of a part, and returns the edit if that was the last. */
  synchronized Edit finishPart(Output.Files files) {
    outputs = outputs.and(files);
    if (abandoned) {
      abandon();
      return Edit.of();
    }
    if (--unfinished > 0) {
      return Edit.of();
    }
    if (plan.action() == Plan.Action.MERGE) {
      checkEntriesRead();
      checkBlobUses();
      observeOverwrites();
      bytesWritten = outputs.bytes();
      state.counters().compactionBytesRead.add(Run.bytesOf(plan.tables()));
      state.counters().compactionBytesWritten.add(bytesWritten);
    }
    List<TableInfo> tables = plan.action() == Plan.Action.MOVE ? plan.tables() : outputs.tables();
    Edit edit =
        plan.toEdit(keyspace.id(), terrain.tree(), tables, newRun)
            .and(outputs.addBlobs(keyspace.id()));
    outputs = Output.Files.NONE;
    return edit;
  }

  /** Deletes what the finished parts wrote, and starts no more. */
  public synchronized void abandon() {
    abandoned = true;
    unstarted.clear();
    state.installer().abandon(outputs.addAll(keyspace.id(), plan.outputLevel(), newRun));
    outputs = Output.Files.NONE;
  }

  private void observeOverwrites() {
    if (plan.sourceLevel() == 0 && plan.outputLevel() > 0) {
      long arrived =
          plan.inputs().stream()
              .filter(input -> plan.isFromSource(input, terrain.tree()))
              .mapToLong(input -> Run.entriesOf(input.tables()))
              .sum();
      double dropped = (double) (entries - Run.entriesOf(outputs.tables()));
      keyspace.observeOverwrites(Math.min(1, dropped / Math.max(1, arrived)));
    }
  }

  private void checkEntriesRead() {
    if (entriesRead != entries) {
      // Damage to a frame's header can hide rows. Only a full check tells in which file it is.
      for (TableInfo table : plan.tables()) {
        TableCheck.verify(state.tables(), tables().table(table), state.lifecycle()::checkOpen);
      }
      throw damagedInput("hold " + entriesRead + " entries, not " + entries);
    }
  }

  /** Pointers are passed on unread, so a false one shows only in the sums. */
  private void checkBlobUses() {
    Map<Long, Long> unused = new HashMap<>();
    outputs.blobs().forEach(file -> unused.put(file.number(), file.fileBytes()));
    plan.tables().forEach(table -> count(table.contents().blobs(), 1, unused));
    outputs.tables().forEach(table -> count(table.contents().blobs(), -1, unused));
    if (unused.values().stream().anyMatch(bytes -> bytes < 0)) {
      throw damagedInput("refer to more of a blob file than the manifest records");
    }
  }

  private static void count(BlobUses uses, int sign, Map<Long, Long> bytesByFile) {
    for (int i = 0; i < uses.size(); i++) {
      bytesByFile.merge(uses.file(i), sign * uses.bytesIn(uses.file(i)), Long::sum);
    }
  }

  private CorruptionException damagedInput(String problem) {
    List<TableInfo> tables = plan.tables();
    return new CorruptionException(
        state.directory().file(StoreDirectory.Numbered.TABLE, tables.getFirst().number()),
        0,
        "it and " + (tables.size() - 1) + " other tables " + problem);
  }
}
