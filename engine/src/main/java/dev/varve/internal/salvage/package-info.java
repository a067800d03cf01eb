/** Writes what can be read of a damaged store into a new one. */
@NullMarked
package dev.varve.internal.salvage;

import org.jspecify.annotations.NullMarked;
