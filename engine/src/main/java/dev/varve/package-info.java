/**
 * The store and its handles. A null argument throws {@code NullPointerException}, and a closed
 * handle {@code IllegalStateException}.
 */
@NullMarked
package dev.varve;

import org.jspecify.annotations.NullMarked;
