/** Writes tables outside a store, and adopts them into one. */
@NullMarked
package dev.varve.internal.ingest;

import org.jspecify.annotations.NullMarked;
