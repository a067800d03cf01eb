/**
 * The off-heap memory of a budget: pages of one size, the block cache, and the share of the
 * memtables.
 */
@NullMarked
package dev.varve.internal.memory;

import org.jspecify.annotations.NullMarked;
