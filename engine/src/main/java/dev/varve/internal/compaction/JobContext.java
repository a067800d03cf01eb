package dev.varve.internal.compaction;

import dev.varve.internal.policy.Sizes;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Events;
import dev.varve.internal.table.TableContext;

/** All that a flush or compaction may touch. It reads and writes files, and installs nothing. */
public record JobContext(
    TableContext tables,
    Views views,
    Snapshots snapshots,
    Lifecycle lifecycle,
    Events events,
    Clock clock,
    Sizes sizes) {}
