/** The newest writes, sorted in memory. One thread writes while any number read without a lock. */
@NullMarked
package dev.varve.internal.memtable;

import org.jspecify.annotations.NullMarked;
