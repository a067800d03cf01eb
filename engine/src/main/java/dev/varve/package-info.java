/**
 * The store and its handles. A null argument throws {@code NullPointerException}, and a closed
 * handle or a dropped keyspace {@code IllegalStateException}, as does a write to a read-only store.
 * Any call that reads or writes files may throw {@link dev.varve.error.StoreException}.
 */
@NullMarked
package dev.varve;

import org.jspecify.annotations.NullMarked;
