/** Immutable sorted files: writing them, and reading them through the cache or past it. */
@NullMarked
package dev.varve.internal.table;

import org.jspecify.annotations.NullMarked;
