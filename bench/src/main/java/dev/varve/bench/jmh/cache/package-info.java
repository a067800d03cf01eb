/** Compares a hit in the engine's block cache with one in an LRU cache and in a clock cache. */
@NullMarked
package dev.varve.bench.jmh.cache;

import org.jspecify.annotations.NullMarked;
