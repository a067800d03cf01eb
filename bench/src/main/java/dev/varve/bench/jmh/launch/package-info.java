/** What {@code varve jmh} does with its arguments. */
@NullMarked
package dev.varve.bench.jmh.launch;

import org.jspecify.annotations.NullMarked;
