package dev.varve.internal.read;

import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.state.FoldCache;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.SeekCosts;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.TableContext;
import dev.varve.options.ReadMode;
import org.jspecify.annotations.Nullable;

/**
 * All that a read may touch.
 *
 * @param writeLock only ever tried, to remember a gap
 * @param seekCosts null if the store is read-only
 */
public record ReadContext(
    TableContext tables,
    Views views,
    Snapshots snapshots,
    StoreTime time,
    Lifecycle lifecycle,
    Mutex writeLock,
    FoldCache folds,
    Clock clock,
    ReadMode readMode,
    @Nullable SeekCosts seekCosts) {}
