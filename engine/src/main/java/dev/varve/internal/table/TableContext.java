package dev.varve.internal.table;

import dev.varve.internal.block.Decompressor;
import dev.varve.internal.io.DescriptorCache;
import dev.varve.internal.io.ParkedReads;
import dev.varve.internal.io.ReadGroups;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Trash;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.stats.Counters;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What all tables of a store read through.
 *
 * @param readsFellBack set once a file has refused the read mode
 */
public record TableContext(
    StoreDirectory directory,
    PagePool pool,
    BlockCache cache,
    DescriptorCache descriptors,
    IndexCache indexes,
    ReadGroups readGroups,
    ParkedReads parkedReads,
    Decompressor decompressor,
    Counters counters,
    Trash trash,
    DamagedFiles damage,
    AtomicBoolean readsFellBack) {
  /** A copy whose fallback from direct reads does not show in the store's statistics. */
  TableContext withOwnFallback() {
    return new TableContext(
        directory,
        pool,
        cache,
        descriptors,
        indexes,
        readGroups,
        parkedReads,
        decompressor,
        counters,
        trash,
        damage,
        new AtomicBoolean());
  }
}
