/** Assembles the parts of a store, and opens, recovers, copies, verifies and closes it. */
@NullMarked
package dev.varve.internal.store;

import org.jspecify.annotations.NullMarked;
