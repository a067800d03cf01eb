/**
 * Compares the engine's columnar block with a block of prefix-compressed rows and restart points.
 */
@NullMarked
package dev.varve.bench.jmh.block;

import org.jspecify.annotations.NullMarked;
