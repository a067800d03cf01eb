package dev.varve.internal.assembly;

import dev.varve.internal.schedule.BacklogMeter;
import dev.varve.internal.schedule.Compactions;
import dev.varve.internal.write.CommitPipeline;
import dev.varve.internal.write.FullDisk;
import dev.varve.internal.write.WriteHead;

/** The parts that only a writable store has. */
public record WriteSide(
    WriteHead head,
    CommitPipeline commits,
    FullDisk fullDisk,
    Compactions compactions,
    BacklogMeter backlog) {}
