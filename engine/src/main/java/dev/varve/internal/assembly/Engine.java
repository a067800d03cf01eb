package dev.varve.internal.assembly;

import dev.varve.internal.block.Codecs;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.manifest.ListedFiles;
import dev.varve.internal.read.Lookups;
import dev.varve.internal.recovery.DirectoryClaim;
import dev.varve.internal.recovery.Recovery;
import dev.varve.internal.recovery.Shutdown;
import dev.varve.internal.schedule.BacklogMeter;
import dev.varve.internal.schedule.CompactionWorker;
import dev.varve.internal.schedule.Compactions;
import dev.varve.internal.schedule.Dispatcher;
import dev.varve.internal.schedule.FlushWorker;
import dev.varve.internal.schedule.Housekeeper;
import dev.varve.internal.schedule.JobsUnderWay;
import dev.varve.internal.schedule.Leftovers;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.txn.Reruns;
import dev.varve.internal.work.Headroom;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.work.Worker;
import dev.varve.internal.write.CommitPipeline;
import dev.varve.internal.write.FullDisk;
import dev.varve.internal.write.WriteHead;
import dev.varve.options.Compression;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The wired parts of one open store. It has no operations of its own. */
public final class Engine implements AutoCloseable {
  public final StoreState state;
  public final Lookups lookups;
  public final Reruns reruns = new Reruns();

  /** Set by a close that has met an {@code Error}, for the background to finish. */
  public volatile boolean isCloseAbandoned;

  private final @Nullable WriteSide writeSide;
  private final long replayedLogBytes;
  private final Teardown teardown;
  private final Scheduler scheduler;

  private Engine(
      StoreDirectory directory, Options options, Environment environment, Teardown teardown)
      throws IOException {
    this.teardown = teardown;
    if (options.keyspaces().values().stream()
        .anyMatch(it -> it.compressionPerLevel().contains(Compression.ZSTD))) {
      Codecs.requireZstd();
    }
    SharedResources shared =
        teardown.open(() -> SharedResources.acquire(options.budget(), environment));
    scheduler = shared.scheduler;
    start(Scheduler.Lane.LISTENER, this::finishAbandonedClose);
    DirectoryClaim.claim(teardown.add(directory), options);
    teardown.addStep(this::closeLookups); // After the views, which wait for the reads.
    state = StateBuilder.build(directory, options, environment, shared, teardown);
    lookups = new Lookups(state);
    if (options.listener().isPresent()) {
      teardown.addStep(this::deliverAll);
      start(
          Scheduler.Lane.LISTENER,
          () -> deliverNext() ? Worker.Progress.FINISHED : Worker.Progress.IDLE);
    }
    teardown.addStep(state.events()::reportPauses);
    if (options.isReadOnly()) {
      replayedLogBytes = Recovery.replayInMemory(state);
      writeSide = null;
    } else {
      replayedLogBytes = 0;
      writeSide = startWriteSide();
    }
    start(Scheduler.Lane.SYNC, new Housekeeper(state, head()));
    teardown.addStep(state.lifecycle()::beginClose);
  }

  /** Returns the store's handle. If making that fails, the store is closed again. */
  public static <T> T open(
      Path path, Options options, Environment environment, Function<Engine, T> handle) {
    Headroom.require();
    Initializers.runOnce();
    return Teardown.build(
        "Could not open the store in " + path,
        teardown ->
            handle.apply(
                new Engine(
                    new StoreDirectory(environment.fileSystem(), path),
                    options,
                    environment,
                    teardown)));
  }

  /** The parts that write, of a store that is open and not read-only. */
  public WriteSide writeSide() {
    state.lifecycle().checkOpen();
    if (writeSide == null) {
      throw new IllegalStateException("The store was opened read-only");
    }
    return writeSide;
  }

  /** The head of the log, or null if the store is read-only. */
  public @Nullable WriteHead head() {
    return writeSide == null ? null : writeSide.head();
  }

  /** The bytes of log records that are not in tables yet. */
  long logBytes() {
    return writeSide == null ? replayedLogBytes : writeSide.head().log().bytes();
  }

  /** How far compaction is behind. A read-only store does none. */
  public long debtBytes() {
    return writeSide == null ? 0 : writeSide.backlog().debtBytes();
  }

  @Override
  public void close() {
    Headroom.require();
    teardown.close();
  }

  private WriteSide startWriteSide() throws IOException {
    Catalog catalog = state.views().current().catalog();
    WriteHead head =
        teardown.add(new WriteHead(state, Recovery.nextLogNumber(state.directory(), catalog)));
    ListedFiles.watch(
        state.directory(),
        () -> state.views().current().tables().files().stream().map(LiveFile::path).toList());
    Recovery.recover(state, head);
    teardown.addStep(() -> Shutdown.run(state, head));
    BacklogMeter meter = new BacklogMeter(state);
    state.time().watch(() -> new JobsUnderWay(state, meter));
    FullDisk fullDisk = new FullDisk(state, head);
    FlushWorker flushes = teardown.add(new FlushWorker(state, head, fullDisk, meter));
    Dispatcher dispatcher = teardown.add(new Dispatcher(state, fullDisk, meter));
    start(Scheduler.Lane.FLUSH, flushes);
    start(Scheduler.Lane.FLUSH, new Leftovers(state, flushes, dispatcher));
    for (int i = 0; i < state.options().budget().threads(); i++) {
      for (Scheduler.Lane lane : List.of(Scheduler.Lane.SHALLOW, Scheduler.Lane.COMPACTION)) {
        start(lane, teardown.add(new CompactionWorker(state, dispatcher, meter, lane)));
      }
    }
    return new WriteSide(
        head,
        new CommitPipeline(state, head, fullDisk),
        fullDisk,
        new Compactions(state, head, flushes, dispatcher),
        meter);
  }

  private void start(Scheduler.Lane lane, Worker worker) {
    teardown.addStep(() -> scheduler.remove(worker));
    scheduler.add(lane, worker);
  }

  private Worker.Progress finishAbandonedClose() {
    if (isCloseAbandoned) {
      teardown.isAbandoned = true;
    }
    teardown.finishIfAbandoned();
    return Worker.Progress.IDLE;
  }

  private void closeLookups() {
    if (lookups != null) { // The open may have failed before it got so far.
      lookups.close();
    }
  }

  private boolean deliverNext() {
    return state.callbacks().call(state.events()::deliverNext);
  }

  private void deliverAll() {
    while (deliverNext()) {
      // The listener hears of the close's own flush too.
    }
  }
}
