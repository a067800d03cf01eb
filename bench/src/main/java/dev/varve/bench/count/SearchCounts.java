package dev.varve.bench.count;

import org.jspecify.annotations.Nullable;

/**
 * The work of some reads.
 *
 * @param comparisons of keys, whole or in part, {@code headComparisons} included
 * @param headComparisons those that compared eight bytes of each key as one integer, or null for an
 *     engine that has no such heads
 * @param tableProbes probes of the Bloom filters of tables
 * @param memtableProbes probes of the Bloom filters of memtables
 */
public record SearchCounts(
    long comparisons, @Nullable Long headComparisons, long tableProbes, long memtableProbes) {}
