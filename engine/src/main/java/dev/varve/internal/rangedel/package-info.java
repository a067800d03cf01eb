/** Ranges of keys that are known to be deleted. */
@NullMarked
package dev.varve.internal.rangedel;

import org.jspecify.annotations.NullMarked;
