/** Off-heap memory in pages of one size, so that any page of a budget can serve any purpose. */
@NullMarked
package dev.varve.internal.memory;

import org.jspecify.annotations.NullMarked;
