package dev.varve.internal.compaction;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.policy.OutputFormat;
import dev.varve.internal.policy.Parts;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.TreeShape;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.table.CompactionReadahead;
import dev.varve.internal.table.Damage;
import dev.varve.internal.table.DamagedFiles;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.TableCheck;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a {@link Plan}. A long merge has several parts, which cover its keys between them.
 */
public final class Compaction extends Job {
  final Plan plan;

  /** The blob files whose values it copies. */
  final Set<Long> copiedBlobs;

  private final LiveKeyspace keyspace;
  private final TreeShape shape;
  private final RetainedTables inputs;
  private final NumberMap<Damage> knownDamage;
  private final List<KeyRange> ranges;
  private final long newRun;
  private final long entries;
  private volatile long bytesWritten;

  /**
   * The job takes ownership of {@code inputs}, which keep its files even if the keyspace is
   * dropped.
   */
  public Compaction(
      JobContext context,
      LiveKeyspace keyspace,
      Plan plan,
      TreeShape shape,
      Set<Long> copiedBlobs,
      NumberMap<Damage> knownDamage,
      RetainedTables inputs) {
    super(context);
    this.keyspace = keyspace;
    this.plan = plan;
    this.shape = shape;
    this.copiedBlobs = copiedBlobs;
    this.inputs = inputs;
    this.knownDamage = knownDamage;
    newRun = context.tables().directory().newFileNumber();
    entries = Run.entriesOf(plan.tables());
    ranges = Parts.of(plan, shape, context.sizes().threads());
  }

  public LiveKeyspace keyspace() {
    return keyspace;
  }

  public Plan plan() {
    return plan;
  }

  /** The share of the input that has been read. */
  public double progress() {
    return entries == 0 ? 0 : (double) entriesRead() / entries;
  }

  /**
   * Whether the job failed on newly found damage. Later plans avoid that file, so no delay is
   * needed.
   */
  public boolean hasFoundDamage(Throwable failure) {
    long file = failure instanceof CorruptionException damage ? DamagedFiles.numberOf(damage) : -1;
    return file >= 0
        && !knownDamage.contains(file)
        && context.tables().damage().all().contains(file);
  }

  /** Reports the compaction, once its edit has been installed. */
  public void announce() {
    String verb =
        switch (plan.action()) {
          case MOVE -> "Moved into";
          case DROP -> "Dropped from";
          case MERGE -> "Merged into";
          case REPAIR -> "Repaired in";
        };
    String what = verb + " level " + plan.outputLevel() + ": " + plan.tables().size() + " tables";
    context.events().compacted(keyspace.name(), what, bytesRead(), bytesWritten, nanos());
  }

  @Override
  public void close() {
    super.close();
    inputs.close();
  }

  @Override
  int parts() {
    return ranges.size();
  }

  @Override
  @Nullable Pass start(int part, List<CompactionReadahead> buffers) {
    return switch (plan.action()) {
      case MOVE, DROP -> null;
      case MERGE -> startMerge(ranges.get(part), buffers);
      case REPAIR ->
          new Repair(
              context,
              keyspace,
              inputs.live().table(plan.tables().getFirst()),
              OutputFormat.of(shape, plan.outputLevel(), plan.range()));
    };
  }

  @Override
  synchronized void advanced(long moreEntries, long moreTableBytes, long moreNanos) {
    super.advanced(moreEntries, moreTableBytes, moreNanos);
    context.tables().counters().compactionNanos.add(moreNanos);
  }

  @Override
  Edit toEdit(List<Output.Files> files) {
    Output.Files outputs = files.stream().reduce(Output.Files.NONE, Output.Files::and);
    if (plan.action() == Plan.Action.MERGE) {
      checkEntriesRead();
      checkBlobUses(outputs);
      observeOverwrites(outputs);
    }
    bytesWritten = outputs.bytes();
    context.tables().counters().compactionBytesRead.add(bytesRead());
    context.tables().counters().compactionBytesWritten.add(bytesWritten);
    // Use the latest tree, so that the outputs can join a run that a job on other keys has begun.
    KeyspaceInfo latest = context.views().current().version().keyspaces().get(keyspace.id());
    List<TableInfo> tables = plan.action() == Plan.Action.MOVE ? plan.tables() : outputs.tables();
    return plan.toEdit(keyspace.id(), latest == null ? shape.tree() : latest.tree(), tables, newRun)
        .and(outputs.addBlobs(keyspace.id()));
  }

  private long bytesRead() {
    return plan.action() == Plan.Action.MOVE || plan.action() == Plan.Action.DROP
        ? 0
        : Run.bytesOf(plan.tables());
  }

  private Rewrite startMerge(KeyRange range, List<CompactionReadahead> buffers) {
    List<TableRun> runs =
        plan.inputs().stream().map(it -> inputs.live().resolve(it.overlapping(range))).toList();
    List<RunCursor> cursors = new ArrayList<>();
    for (TableRun run : runs) {
      buffers.add(
          new CompactionReadahead(context.tables().pool(), shape.tuning().compactionReadBytes()));
      cursors.add(new RunCursor(context.tables(), buffers.getLast()).open(run));
    }
    Rewrite.Sources sources =
        new Rewrite.Sources(
            cursors,
            () ->
                runs.stream().map(run -> new RunCursor(context.tables(), null).open(run)).toList(),
            window -> runs.forEach(run -> run.offerRangeDeletesTo(window)));

    KeyRange keys = range.intersection(plan.range());
    OutputFormat format = OutputFormat.of(shape, plan.outputLevel(), keys);
    return new Rewrite(
        context,
        keyspace,
        sources,
        range,
        Retention.forCompaction(
            context.snapshots().horizon(), plan.runsBeneath(shape.tree()), keys),
        () -> new Output(context.tables(), keyspace, format, copiedBlobs));
  }

  private void observeOverwrites(Output.Files outputs) {
    if (plan.sourceLevel() == 0 && plan.outputLevel() > 0) {
      long arrived =
          plan.inputs().stream()
              .filter(input -> plan.isFromSource(input, shape.tree()))
              .mapToLong(input -> Run.entriesOf(input.tables()))
              .sum();
      double dropped = (double) (entries - Run.entriesOf(outputs.tables()));
      keyspace.observeOverwrites(Math.min(1, dropped / Math.max(1, arrived)));
    }
  }

  private void checkEntriesRead() {
    if (entriesRead() != entries) {
      // Damage to a frame's header can hide rows. Only a full check tells in which file it is.
      for (TableInfo table : plan.tables()) {
        TableCheck.verify(
            context.tables(), inputs.live().table(table), context.lifecycle()::checkOpen);
      }
      throw damagedInput("hold " + entriesRead() + " entries, not " + entries);
    }
  }

  /** Blob pointers are copied without being followed, so a wrong one shows only in these sums. */
  private void checkBlobUses(Output.Files outputs) {
    Map<Long, Long> unused = new HashMap<>();
    outputs.blobs().forEach(file -> unused.put(file.number(), file.fileBytes()));
    plan.tables().forEach(table -> table.properties().blobs().addTo(unused, 1));
    outputs.tables().forEach(table -> table.properties().blobs().addTo(unused, -1));
    if (unused.values().stream().anyMatch(bytes -> bytes < 0)) {
      throw damagedInput("refer to more of a blob file than the manifest records");
    }
  }

  private CorruptionException damagedInput(String problem) {
    List<TableInfo> tables = plan.tables();
    return new CorruptionException(
        inputs.live().table(tables.getFirst()).path(),
        0,
        "it and " + (tables.size() - 1) + " other tables " + problem);
  }
}
