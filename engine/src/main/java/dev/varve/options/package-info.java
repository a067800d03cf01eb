/** Immutable, thread-safe settings. Start at {@link dev.varve.options.Options}. */
@NullMarked
package dev.varve.options;

import org.jspecify.annotations.NullMarked;
