package dev.varve.internal.state;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.StoreException;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Trash;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeptChanges;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.ManifestWriter;
import dev.varve.internal.version.Version;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes edits take effect, one at a time and always in the same order: the new files are synced,
 * then their directory, then the manifest; the view is published; only then is anything deleted.
 *
 * <p>It takes over the new files of an edit, and disposes of them if the edit fails.
 */
public final class Installer implements AutoCloseable {
  private static final long MAX_MANIFEST_SLACK_BYTES = 1 << 20;

  private final StoreDirectory directory;
  private final Trash trash;
  private final Options options;
  private final Views views;
  private final Health health;
  private final StoreTime time;

  @GuardedBy("this")
  private final ManifestWriter manifest;

  /**
   * The new files of failed edits. The manifest on disk may list them, so they are not deleted yet.
   */
  @GuardedBy("this")
  private List<Path> inDoubt = List.of();

  /** Whether the manifest may hold an edit that was never published. */
  @GuardedBy("this")
  private boolean isManifestAhead;

  /**
   * Reserves the free space for flushes, until the writes up to a sequence number are in tables.
   */
  private record Loan(long untilSequence, Throwable cause) {}

  private volatile @Nullable Loan loan;

  /** An id is not reused even if its creation failed, since a read-only store may have seen it. */
  @GuardedBy("this")
  private int nextKeyspaceId;

  public Installer(
      TableContext context, Options options, Views views, Health health, StoreTime time) {
    this.time = time;
    this.directory = context.directory();
    this.trash = context.trash();
    this.options = options;
    this.views = views;
    this.health = health;
    long slackBytes = Math.min(options.tuning().writeBufferBytes(), MAX_MANIFEST_SLACK_BYTES);
    manifest = new ManifestWriter(directory, context.pool(), slackBytes);
  }

  /**
   * Installs an edit, unless the store is in an outage. A failure starts one. Returns false if the
   * edit came too late: a full disk has meanwhile led to the removal of a table that it replaces.
   */
  public boolean install(Edit edit) {
    synchronized (this) {
      try {
        health.checkWritable();
      } catch (StoreException outage) {
        abandon(edit);
        throw outage;
      }
      if (isOvertaken(edit)) {
        abandon(edit);
        return false;
      }
      commit(edit, null, false);
      replenishReserve();
    }
    views.reclaim();
    return true;
  }

  /**
   * Installs an edit that frees space. It may use the reserve, and a full disk does not stop it.
   */
  public synchronized void installOnFullDisk(Edit edit) {
    if (!health.isDiskFull()) {
      health.checkWritable();
    }
    commit(edit, null, true);
  }

  /** The same for the removal of tables, if the current view has any to remove. */
  public synchronized boolean removeTables(Function<ReadView, Edit> choice) {
    Edit edit = views.read(choice);
    if (edit.changes().isEmpty()) {
      return false;
    }
    commit(edit, null, true);
    return true;
  }

  /** Sets space aside again for such edits. Returns false if there is not enough. */
  public synchronized boolean replenishReserve() {
    return currentLoan() == null && manifest.replenishReserve(views.current().version());
  }

  /**
   * Keeps the reserve and compactions from taking space until all writes so far are in tables.
   * Those flushes may use the reserve.
   */
  public void leaveSpaceToFlush(Throwable diskFull) {
    loan = new Loan(views.current().sequence(), diskFull);
  }

  /** Throws, as a full disk would, while the space is left to a flush. */
  public void checkSpaceIsFree() {
    Loan current = currentLoan();
    if (current != null) {
      throw Failures.relay("The space that is left is needed for a flush", current.cause());
    }
  }

  /**
   * Installs an edit that covers all memtables and starts a new log. In an outage, or if it is the
   * first, it also starts a new manifest. It records the options of this open.
   */
  public synchronized void restart(Edit tables, Memtable empty) {
    LiveVersion live = views.current().tables();
    List<Edit.Change> settings = new ArrayList<>();
    for (LiveKeyspace keyspace : live.keyspaces()) {
      settings.addAll(
          RecordedOptions.toRecord(keyspace.options(), live.version().keyspace(keyspace.id())));
    }
    if (retentionBytes() != live.version().kept().retentionBytes()) {
      settings.add(new Edit.Retention(retentionBytes()));
    }
    commit(tables.and(new Edit(settings)), empty, false);
    views.freeze();
    inDoubt.forEach(directory::discard);
    inDoubt = List.of();
  }

  /** Deletes the new files of an edit that will not be installed. */
  public void abandon(Edit edit) {
    newFiles(edit).forEach(directory::discard);
  }

  /** How many bytes of commits are kept, from the first restart of this open on. */
  public long retentionBytes() {
    long recorded = views.current().version().kept().retentionBytes();
    return options.hasLog() ? options.changeRetention().orElse(recorded) : 0;
  }

  /**
   * Returns the keyspace with a name, which it creates if need be. Options that are given replace
   * its own.
   */
  public synchronized LiveKeyspace openKeyspace(String name, @Nullable KeyspaceOptions given) {
    LiveVersion live = views.current().tables();
    LiveKeyspace existing = live.keyspace(name).orElse(null);
    if (existing == null) {
      nextKeyspaceId = Math.max(nextKeyspaceId, live.version().identity().nextKeyspaceId());
      return create(KeyspaceInfo.empty(nextKeyspaceId++, name), given);
    } else if (given != null) {
      configure(existing, live.version().keyspace(existing.id()), given);
    }
    return existing;
  }

  /** Makes the time durable if an open after a crash would need it. That costs a sync. */
  public void recordTime() {
    if (isTimeOutdated()) {
      install(Edit.of()); // Every edit carries the time.
    }
  }

  public boolean isTimeOutdated() {
    return time.hasOutdated(views.current().version().time());
  }

  /** Runs a check of the files while no edit can be installed, and gives it the manifest's end. */
  public synchronized void whilePaused(LongConsumer check) {
    check.accept(manifest.end());
  }

  @Override
  public synchronized void close() {
    manifest.close();
  }

  private LiveKeyspace create(KeyspaceInfo info, @Nullable KeyspaceOptions given) {
    KeyspaceOptions ofOpen = RecordedOptions.inEffect(options, info);
    KeyspaceOptions chosen =
        given == null
            ? ofOpen
            : RecordedOptions.withMerger(
                given,
                info.withMerger(ofOpen.mergerName().orElse("")),
                ofOpen.merger().orElse(null));
    if (chosen.compressionPerLevel().contains(Compression.ZSTD)) {
      Codecs.requireZstd();
    }
    install(
        Edit.of(new Edit.AddKeyspace(info.id(), info.name()))
            .and(new Edit(RecordedOptions.toRecord(chosen, info))));
    LiveKeyspace created = views.current().tables().keyspace(info.name()).orElseThrow();
    created.configure(chosen);
    return created;
  }

  /** A new merger is enabled last, so that no operand is written before its name is durable. */
  private void configure(LiveKeyspace keyspace, KeyspaceInfo info, KeyspaceOptions given) {
    KeyspaceOptions old = keyspace.options();
    KeyspaceOptions chosen = RecordedOptions.withMerger(given, info, old.merger().orElse(null));
    List<Edit.Change> changes = RecordedOptions.toRecord(chosen, info);
    if (!changes.isEmpty()) {
      // Before the edit, since the planner looks at the options when the version changes.
      keyspace.configure(info.merger().isEmpty() ? RecordedOptions.withoutMerger(chosen) : chosen);
      try {
        install(new Edit(changes));
      } catch (Throwable e) {
        keyspace.configure(old);
        throw e;
      }
    }
    keyspace.configure(chosen);
  }

  private @Nullable Loan currentLoan() {
    Loan last = loan;
    return last != null && views.current().version().flushed().lastSequence() < last.untilSequence()
        ? last
        : null;
  }

  private boolean isOvertaken(Edit edit) {
    LiveVersion live = views.current().tables();
    return edit.all(Edit.RemoveTable.class).stream()
        .anyMatch(it -> live.keyspace(it.keyspace()) != null && !live.contains(it.number()));
  }

  /** A job may end after its keyspace has been dropped. */
  private Edit withoutDropped(Edit edit) {
    NumberMap<KeyspaceInfo> live = views.current().version().keyspaces();
    Map<Boolean, List<Edit.Change>> byLiveness =
        edit.changes().stream()
            .collect(
                Collectors.partitioningBy(change ->
                    !(change instanceof Edit.FileChange files) || live.contains(files.keyspace())));
    abandon(new Edit(byLiveness.getOrDefault(false, List.of())));
    return new Edit(byLiveness.getOrDefault(true, List.of()));
  }

  @GuardedBy("this")
  private void commit(Edit proposed, @Nullable Memtable replacement, boolean freesSpace) {
    List<Path> earlierDoubts = inDoubt;
    KeptChanges keptBefore = views.current().version().kept();
    boolean mayBeOnDisk = false;
    try {
      if (isManifestAhead || (replacement != null && health.inOutage())) {
        manifest.close();
      }
      Edit change = withoutDropped(proposed);
      LiveVersion old = views.current().tables();
      Edit edit = change.and(nextIdentity(old.version())).and(time.toEdit());
      LiveVersion tables = old.next(old.version().apply(edit));
      List<Path> newFiles = newFiles(change);
      if (!newFiles.isEmpty() || !change.all(Edit.Flushed.class).isEmpty()) {
        directory.sync(); // A flush also names a log, which must then exist.
      }
      inDoubt = Stream.concat(earlierDoubts.stream(), newFiles.stream()).toList();
      isManifestAhead = true;
      mayBeOnDisk = true;
      try {
        if (freesSpace || (currentLoan() != null && !change.all(Edit.Flushed.class).isEmpty())) {
          manifest.commitEvenOnFullDisk(edit, tables.version());
        } else {
          manifest.commit(edit, tables.version());
        }
      } catch (Throwable e) {
        mayBeOnDisk = manifest.lastCommitMayBeOnDisk();
        throw e;
      }
      views.publish(tables, replacement);
      inDoubt = earlierDoubts;
      isManifestAhead = false;
    } catch (Throwable e) {
      health.outage = health.outage == null ? e : health.outage;
      health.beginOutage(e);
      if (mayBeOnDisk) {
        throw Failures.outcomeUnknown(e);
      }
      inDoubt = earlierDoubts;
      abandon(proposed);
      throw Failures.of("Could not write the manifest", e);
    }
    KeptChanges kept = views.current().version().kept();
    if (kept.isOn()) {
      manifest.mark();
    }
    if (!kept.equals(keptBefore) || !proposed.all(Edit.Keep.class).isEmpty()) {
      Set<KeptChanges.File> stay = kept.files().collect(Collectors.toSet());
      Stream.concat(keptBefore.files(), keptFiles(proposed))
          .filter(file -> !stay.contains(file))
          .forEach(file -> trash.add(file.pathIn(directory), file.bytes()));
    }
  }

  private static Stream<KeptChanges.File> keptFiles(Edit edit) {
    return edit.all(Edit.Keep.class).stream()
        .flatMap(it -> KeptChanges.filesOf(it.segments(), it.commits()));
  }

  @GuardedBy("this")
  private Edit.Identity nextIdentity(Version version) {
    Edit.Identity old = version.identity();
    return new Edit.Identity(
        old.storeId(), directory.nextFileNumber(), Math.max(old.nextKeyspaceId(), nextKeyspaceId));
  }

  private List<Path> newFiles(Edit edit) {
    Set<Long> moved =
        edit.all(Edit.RemoveTable.class).stream()
            .map(Edit.RemoveTable::number)
            .collect(Collectors.toSet());
    Stream<Path> tables =
        edit.all(Edit.AddTable.class).stream()
            .map(add -> add.table().number())
            .filter(number -> !moved.contains(number))
            .map(number -> directory.file(StoreDirectory.Numbered.TABLE, number));
    Stream<Path> blobs =
        edit.all(Edit.AddBlob.class).stream()
            .map(add -> directory.file(StoreDirectory.Numbered.BLOB, add.file().number()));
    return Stream.of(tables, blobs, keptFiles(edit).map(file -> file.pathIn(directory)))
        .flatMap(it -> it)
        .toList();
  }
}
