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
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.ListedFiles;
import dev.varve.internal.write.CommitPipeline;
import dev.varve.internal.write.FullDisk;
import dev.varve.internal.write.LogManager;
import dev.varve.internal.write.WriteStalls;
import dev.varve.options.Options;
import java.io.IOException;
import java.util.List;

/** The parts that only a writable store has. */
public record WriteSide(
    LogManager logManager,
    CommitPipeline commits,
    FullDisk fullDisk,
    CompactionRequests compactions,
    BacklogMeter backlog,
    WriteChores chores) {
  /** Recovers the store, and starts its background work. */
  static WriteSide start(Engine e, Recovery recovery, Teardown teardown) throws IOException {
    Options options = e.options;
    TableContext files = e.tables;
    Clock clock = e.jobs.clock();
    long nextLog = recovery.nextLogNumber();
    LogManager logManager =
        teardown.add(
            new LogManager(
                files,
                clock,
                e.writeLock,
                e.views,
                e.installer,
                e.health,
                e.lifecycle,
                e.memory,
                e.scheduler,
                options.hasLog(),
                nextLog));
    ListedFiles.watch(
        files.directory(),
        () -> e.views.current().tables().files().stream().map(LiveFile::path).toList());
    recovery.recover(logManager);
    teardown.addStep(new Shutdown(e.jobs, logManager, e.installer, e.health, options.hasLog()));

    BacklogMeter meter = new BacklogMeter(e.views, e.health, e.pacer, files.damage());
    e.time.watch(() -> new JobsUnderWay(e.views, e.health, meter));
    FullDisk fullDisk =
        new FullDisk(
            e.views,
            e.snapshots,
            e.installer,
            e.health,
            e.lifecycle,
            e.memory,
            files.trash(),
            logManager,
            options.hasLog());
    FlushDispatcher flushes =
        teardown.add(new FlushDispatcher(e.jobs, e.health, logManager, fullDisk, e.memory, meter));
    CompactionDispatcher compactions =
        teardown.add(
            new CompactionDispatcher(
                e.jobs, e.health, e.installer, fullDisk, e.time, e.scheduler, meter));
    int threads = options.budget().threads();
    for (int thread = 0; thread < threads; thread++) {
      for (Scheduler.Lane lane :
          List.of(Scheduler.Lane.FLUSH, Scheduler.Lane.LEVEL_0, Scheduler.Lane.COMPACTION)) {
        Dispatcher<?> jobs = lane == Scheduler.Lane.FLUSH ? flushes : compactions;
        e.start(
            lane,
            teardown.add(
                new JobWorker<>(jobs, lane, e.scheduler, meter, files.trash(), e.lifecycle)));
      }
    }
    e.start(
        Scheduler.Lane.FLUSH,
        new Leftovers(files.directory(), e.views, e.lifecycle, flushes, compactions));

    WriteStalls stalls =
        new WriteStalls(
            e.views,
            logManager,
            e.health,
            e.lifecycle,
            e.memory,
            e.pacer,
            e.scheduler,
            clock,
            files.counters(),
            e.events,
            options.writeTimeout());
    CompactionRequests requests =
        new CompactionRequests(
            files,
            e.views,
            e.health,
            e.lifecycle,
            e.scheduler,
            clock,
            logManager,
            flushes,
            compactions,
            threads);
    MemtableGarbage garbage =
        new MemtableGarbage(e.views, e.time, files.damage(), e.jobs.sizes().bufferBytes());
    return new WriteSide(
        logManager,
        new CommitPipeline(
            options,
            e.writeLock,
            e.views,
            logManager,
            stalls,
            fullDisk,
            e.health,
            e.lifecycle,
            e.memory,
            e.pacer,
            e.scheduler,
            files.counters()),
        fullDisk,
        requests,
        meter,
        new WriteChores(
            logManager,
            e.views,
            e.health,
            e.installer,
            e.time,
            e.events,
            e.memory,
            garbage,
            requests::hasNothingDue,
            clock.nanoTime()));
  }
}
