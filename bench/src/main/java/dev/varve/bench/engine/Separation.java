package dev.varve.bench.engine;

/**
 * Values kept in blob files, apart from the tree.
 *
 * @param valueBytes the size of the values, to which RocksDB's tables and levels are scaled
 * @param garbageThreshold the dead share of Varve's blob files at which it rewrites some
 * @param ageCutoff the oldest share of RocksDB's blob files, from which it moves live values
 */
public record Separation(int valueBytes, double garbageThreshold, double ageCutoff) {}
