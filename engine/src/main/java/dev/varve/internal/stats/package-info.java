/** Counters, and the readings made from them. */
@NullMarked
package dev.varve.internal.stats;

import org.jspecify.annotations.NullMarked;
