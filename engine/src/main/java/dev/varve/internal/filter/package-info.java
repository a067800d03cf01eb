/** Bloom filters. */
@NullMarked
package dev.varve.internal.filter;

import org.jspecify.annotations.NullMarked;
