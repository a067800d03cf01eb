/** Shares memtable memory among the stores of a budget. */
@NullMarked
package dev.varve.internal.pacing;

import org.jspecify.annotations.NullMarked;
