package dev.varve.bench.count;

import org.jspecify.annotations.Nullable;

/**
 * The comparisons and Bloom probes of some reads.
 *
 * <p>In Varve, every comparison of two keys or parts of keys counts as one. So does each step of a
 * binary search, which compares two heads: eight bytes of each key, as one integer. A step whose
 * heads tie therefore counts twice. A probe counts once, however many bits it tests. Hashing,
 * copying, and comparing lengths or sequence numbers do not count.
 *
 * <p>RocksDB's counts are {@code user_key_comparison_count} and the Bloom hits and misses of its
 * PerfContext. They leave out searches by hashing or interpolation. LMDB's are the calls of a
 * comparator in Java.
 *
 * @param comparisons of keys, whole or in part, {@code headComparisons} included
 * @param headComparisons those that compared eight bytes of each key as one integer, or null for an
 *     engine that has no such heads
 * @param tableProbes probes of the Bloom filters of tables
 * @param memtableProbes probes of the Bloom filters of memtables
 */
public record SearchCounts(
    long comparisons, @Nullable Long headComparisons, long tableProbes, long memtableProbes) {}
