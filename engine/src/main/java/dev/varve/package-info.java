/**
 * The store and its handles. Start at {@link dev.varve.Store}.
 *
 * <p>Misuse throws {@code NullPointerException}, {@code IllegalArgumentException} or {@code
 * IllegalStateException}, and everything else a {@link dev.varve.error.StoreException}. All are
 * unchecked. An interrupt ends no call, and the thread's flag is kept.
 */
@NullMarked
package dev.varve;

import org.jspecify.annotations.NullMarked;
