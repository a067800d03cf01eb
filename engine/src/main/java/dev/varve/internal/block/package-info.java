/** Sorted rows in columns, and their compression. */
@NullMarked
package dev.varve.internal.block;

import org.jspecify.annotations.NullMarked;
