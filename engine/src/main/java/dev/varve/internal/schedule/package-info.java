/** Chooses the next background job, and lets callers wait for it. */
@NullMarked
package dev.varve.internal.schedule;

import org.jspecify.annotations.NullMarked;
