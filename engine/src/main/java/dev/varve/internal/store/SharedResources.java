package dev.varve.internal.store;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.block.Decompressor;
import dev.varve.internal.io.DescriptorCache;
import dev.varve.internal.io.ParkedReads;
import dev.varve.internal.io.ReadGroups;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Trash;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.state.FoldCache;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.table.DamagedFiles;
import dev.varve.internal.table.IndexCache;
import dev.varve.internal.table.TableContext;
import dev.varve.options.Budget;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** What the stores of one {@link Budget} share. It exists while at least one of them is open. */
public final class SharedResources implements AutoCloseable {
  private static final Map<Budget, SharedResources> OPEN = new HashMap<>();

  public final PagePool pool;
  final BlockCache cache;
  final DescriptorCache descriptors;
  final IndexCache indexes = new IndexCache(Runtime.getRuntime().maxMemory());
  final FoldCache folds = new FoldCache(Runtime.getRuntime().maxMemory());
  final ReadGroups readGroups;
  final ParkedReads parkedReads;
  final Decompressor decompressor = new Decompressor();
  final Scheduler scheduler;
  final MemtableShare memtables;

  private final Budget budget;

  @GuardedBy("OPEN")
  private int stores;

  private SharedResources(Budget budget, Environment environment) {
    this.budget = budget;
    pool = new PagePool(environment.allocator(), budget.bytes());
    cache = new BlockCache(pool);

    descriptors = new DescriptorCache(environment.descriptorLimit());
    readGroups = new ReadGroups(environment.fileSystem(), pool, descriptors);
    parkedReads = new ParkedReads(environment.fileSystem());
    scheduler = environment.schedulers().apply(budget.threads());
    memtables = new MemtableShare(budget.bytes());
  }

  /** Returns the budget's resources for one more store. They use the first store's environment. */
  public static SharedResources acquire(Budget budget, Environment environment) {
    synchronized (OPEN) {
      SharedResources shared =
          OPEN.computeIfAbsent(budget, _ -> new SharedResources(budget, environment));
      shared.stores++;
      return shared;
    }
  }

  public TableContext contextOf(StoreDirectory directory, Counters counters, Trash trash) {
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
        new DamagedFiles(),
        new AtomicBoolean());
  }

  /**
   * Releases one store's use of the resources. If this throws, the store still counts as a user.
   */
  @Override
  public void close() {
    synchronized (OPEN) {
      if (stores > 1) {
        stores--;
        return;
      }
      OPEN.remove(budget, this);
    }
    scheduler.close();
    readGroups.close();
    parkedReads.close();
    decompressor.close();
    pool.close();
    // This can fail without a bug only if an Error has interrupted a release.
    assert pool.pagesInUse() == 0 : pool.pagesInUse() + " pages of memory were never released";
  }
}
