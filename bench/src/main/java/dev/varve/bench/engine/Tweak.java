package dev.varve.bench.engine;

/** A departure from the usual set-up that an experiment makes, in the same way for each engine. */
public enum Tweak {
  /** No block crosses a page boundary that it need not. */
  ALIGNED_BLOCKS,
  /** Reads do not verify data blocks. */
  NO_CHECKSUMS,
  /** Indexes and filters compete with data in the cache, and are not pinned. */
  CACHED_METADATA,
  NO_FILTERS,
  NO_LAST_LEVEL_FILTERS,
  READ_ONLY,
  /** Tables and levels do not scale with the write buffer, and Varve sizes its memtables itself. */
  DEFAULT_SIZES,
  /** Some steps sync their writes, so an engine prepares for that though its default does not. */
  SOME_SYNCED_WRITES,
  /** RocksDB keeps its LRU cache, and only its automatic readahead. */
  STOCK_READS,
  /** RocksDB opens as an {@code OptimisticTransactionDB}, which keeps flushed memtables. */
  TRANSACTIONS,
  /** RocksDB opens as a {@code TransactionDB}, whose transactions lock their keys. */
  LOCKING_TRANSACTIONS,
  /** RocksDB gets a batch in one call, as Varve always does. */
  BATCHED_GETS
}
