/** Makes a copy of a store that opens as one. */
@NullMarked
package dev.varve.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
