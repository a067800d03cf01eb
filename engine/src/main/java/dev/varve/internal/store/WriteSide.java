package dev.varve.internal.store;

import dev.varve.internal.background.BacklogMeter;
import dev.varve.internal.background.CompactionDispatcher;
import dev.varve.internal.background.CompactionRequests;
import dev.varve.internal.background.Dispatcher;
import dev.varve.internal.background.FlushDispatcher;
import dev.varve.internal.background.JobWorker;
import dev.varve.internal.background.JobsUnderWay;
import dev.varve.internal.background.Leftovers;
import dev.varve.internal.background.MemtableGarbage;
import dev.varve.internal.background.WriteChores;
import dev.varve.internal.read.PileFolder;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.state.PiledKeys;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.ListedFiles;
import dev.varve.internal.write.CommitPipeline;
import dev.varve.internal.write.FullDisk;
import dev.varve.internal.write.LogManager;
import dev.varve.internal.write.TimedWrites;
import dev.varve.internal.write.WriteStalls;
import dev.varve.options.Options;
import java.io.IOException;
import java.util.List;

/** The parts that only a writable store has. */
public record WriteSide(
    LogManager logManager,
    TimedWrites commits,
    FullDisk fullDisk,
    CompactionRequests compactions,
    BacklogMeter backlog,
    WriteChores chores) {
  /** Recovers the store, and starts its background work. */
  static WriteSide start(Engine engine, Recovery recovery, Teardown teardown) throws IOException {
    Options options = engine.options;
    TableContext files = engine.tables;
    Clock clock = engine.jobs.clock();
    long nextLog = recovery.nextLogNumber();
    LogManager logManager =
        teardown.add(
            new LogManager(
                files,
                clock,
                engine.writeLock,
                engine.views,
                engine.installer,
                engine.health,
                engine.lifecycle,
                engine.memory,
                engine.scheduler,
                options.hasLog(),
                nextLog));
    ListedFiles.watch(
        files.directory(),
        () -> engine.views.current().tables().files().stream().map(LiveFile::path).toList());
    recovery.recover(logManager);
    teardown.addStep(
        new Shutdown(engine.jobs, logManager, engine.installer, engine.health, options.hasLog()));

    BacklogMeter meter =
        new BacklogMeter(engine.views, engine.health, engine.pacer, files.damage());
    engine.time.watch(() -> new JobsUnderWay(engine.views, engine.health, meter));
    FullDisk fullDisk =
        new FullDisk(
            engine.views,
            engine.snapshots,
            engine.installer,
            engine.health,
            engine.lifecycle,
            engine.memory,
            files.trash(),
            logManager,
            options.hasLog());
    FlushDispatcher flushes =
        teardown.add(
            new FlushDispatcher(
                engine.jobs, engine.health, logManager, fullDisk, engine.memory, meter));
    CompactionDispatcher compactions =
        teardown.add(
            new CompactionDispatcher(
                engine.jobs,
                engine.health,
                engine.installer,
                fullDisk,
                engine.time,
                engine.scheduler,
                engine.seekCosts,
                meter));
    int threads = options.budget().threads();
    for (int thread = 0; thread < threads; thread++) {
      for (Scheduler.Lane lane :
          List.of(Scheduler.Lane.FLUSH, Scheduler.Lane.LEVEL_0, Scheduler.Lane.COMPACTION)) {
        Dispatcher<?> jobs = lane == Scheduler.Lane.FLUSH ? flushes : compactions;
        engine.start(
            lane,
            teardown.add(
                new JobWorker<>(
                    jobs, lane, engine.scheduler, meter, files.trash(), engine.lifecycle)));
      }
    }
    engine.start(
        Scheduler.Lane.FLUSH,
        new Leftovers(files.directory(), engine.views, engine.lifecycle, flushes, compactions));

    PiledKeys piled = new PiledKeys(engine.reads.folds(), engine.scheduler);
    engine.start(Scheduler.Lane.FLUSH, new PileFolder(engine.reads, piled));
    WriteStalls stalls =
        new WriteStalls(
            engine.views,
            logManager,
            engine.health,
            engine.lifecycle,
            engine.memory,
            engine.pacer,
            engine.scheduler,
            clock,
            files.counters(),
            engine.events,
            options.writeTimeout());
    CompactionRequests requests =
        new CompactionRequests(
            files,
            engine.views,
            engine.health,
            engine.lifecycle,
            engine.scheduler,
            clock,
            logManager,
            flushes,
            compactions,
            threads);
    MemtableGarbage garbage =
        new MemtableGarbage(
            engine.views, engine.time, files.damage(), engine.jobs.sizes().bufferBytes());
    return new WriteSide(
        logManager,
        new TimedWrites(
            new CommitPipeline(
                options,
                engine.writeLock,
                engine.views,
                logManager,
                stalls,
                engine.turns,
                piled,
                fullDisk,
                engine.health,
                engine.lifecycle,
                engine.memory,
                engine.pacer,
                engine.scheduler,
                files.counters()),
            files,
            clock),
        fullDisk,
        requests,
        meter,
        new WriteChores(
            logManager,
            engine.views,
            engine.health,
            engine.installer,
            engine.time,
            engine.events,
            engine.memory,
            garbage,
            requests::hasNothingDue,
            clock.nanoTime()));
  }
}
