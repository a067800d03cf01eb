/** Prices a probe of the engine's Bloom filter in comparisons of keys. */
@NullMarked
package dev.varve.bench.jmh.bloom;

import org.jspecify.annotations.NullMarked;
