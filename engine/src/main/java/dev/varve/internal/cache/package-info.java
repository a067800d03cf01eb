/** The block cache. */
@NullMarked
package dev.varve.internal.cache;

import org.jspecify.annotations.NullMarked;
