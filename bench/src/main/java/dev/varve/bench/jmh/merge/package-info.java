/** Compares the engine's merge of sorted runs with a linear one and with heaps. */
@NullMarked
package dev.varve.bench.jmh.merge;

import org.jspecify.annotations.NullMarked;
