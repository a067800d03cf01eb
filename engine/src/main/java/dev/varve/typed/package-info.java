/**
 * Typed maps with indexes, on the public API of the store. Start at {@link
 * dev.varve.typed.StoreMap}.
 */
@NullMarked
package dev.varve.typed;

import org.jspecify.annotations.NullMarked;
