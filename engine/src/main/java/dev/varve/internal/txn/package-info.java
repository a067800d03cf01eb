/** Optimistic, serializable transactions. */
@NullMarked
package dev.varve.internal.txn;

import org.jspecify.annotations.NullMarked;
