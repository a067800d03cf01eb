/**
 * Typed maps with indexes, on the public API of the store. Start at {@link
 * dev.varve.typed.StoreMap}.
 *
 * <p>The codecs and indexes of maps are in keyspaces whose names start with {@code varve.}.
 */
@NullMarked
package dev.varve.typed;

import org.jspecify.annotations.NullMarked;
