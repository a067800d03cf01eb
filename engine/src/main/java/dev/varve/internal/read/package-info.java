/** Answers gets and scans from a view, and checks transactions for conflicts. */
@NullMarked
package dev.varve.internal.read;

import org.jspecify.annotations.NullMarked;
