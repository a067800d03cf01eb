/** Builds the parts of a store, gathers their figures, and closes them in reverse. */
@NullMarked
package dev.varve.internal.assembly;

import org.jspecify.annotations.NullMarked;
