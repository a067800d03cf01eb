/** The encoding of an atomic group of writes, in the caller's batch and in the log alike. */
@NullMarked
package dev.varve.internal.batch;

import org.jspecify.annotations.NullMarked;
