package dev.varve.bench.count;

/**
 * The work of some reads.
 *
 * @param comparisons of keys, whole or in part, {@code headComparisons} included
 * @param headComparisons those that compared eight bytes of each key as one integer
 * @param tableProbes probes of the Bloom filters of tables
 * @param memtableProbes probes of the Bloom filters of memtables
 */
public record SearchCounts(
    long comparisons, long headComparisons, long tableProbes, long memtableProbes) {}
