/** Answers gets and scans from a view. */
@NullMarked
package dev.varve.internal.read;

import org.jspecify.annotations.NullMarked;
