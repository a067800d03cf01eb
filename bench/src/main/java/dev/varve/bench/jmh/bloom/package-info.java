/** Compares the engine's Bloom filter, of one cache line per key, with the classic one. */
@NullMarked
package dev.varve.bench.jmh.bloom;

import org.jspecify.annotations.NullMarked;
