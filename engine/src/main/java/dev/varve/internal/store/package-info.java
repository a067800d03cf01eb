/**
 * Wires a store, and takes its directory from whatever state it was left in to open, copied,
 * checked or closed.
 */
@NullMarked
package dev.varve.internal.store;

import org.jspecify.annotations.NullMarked;
