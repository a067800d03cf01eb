/** Immutable, thread-safe settings. Every method throws on a null argument. */
@NullMarked
package dev.varve.options;

import org.jspecify.annotations.NullMarked;
