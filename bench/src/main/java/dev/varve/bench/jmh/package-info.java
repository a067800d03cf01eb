/** Microbenchmarks. */
@NullMarked
package dev.varve.bench.jmh;

import org.jspecify.annotations.NullMarked;
