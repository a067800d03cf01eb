/** Typed maps beside the raw calls, and beside H2's MVStore. */
@NullMarked
package dev.varve.bench.jmh.typed;

import org.jspecify.annotations.NullMarked;
