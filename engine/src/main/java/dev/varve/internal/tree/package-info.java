/** Immutable values that describe what a store consists of, and edits that change them. */
@NullMarked
package dev.varve.internal.tree;

import org.jspecify.annotations.NullMarked;
