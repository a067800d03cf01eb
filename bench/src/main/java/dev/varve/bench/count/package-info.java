/** Counts the engine's comparisons and filter probes in a rewritten copy of its classes. */
@NullMarked
package dev.varve.bench.count;

import org.jspecify.annotations.NullMarked;
