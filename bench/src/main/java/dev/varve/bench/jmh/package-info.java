/** Microbenchmarks, and what they share. A suite with reference variants has its own package. */
@NullMarked
package dev.varve.bench.jmh;

import org.jspecify.annotations.NullMarked;
