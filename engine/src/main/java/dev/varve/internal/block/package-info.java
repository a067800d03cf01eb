/** Sorted rows in columns, their compression, and Bloom filters. */
@NullMarked
package dev.varve.internal.block;

import org.jspecify.annotations.NullMarked;
