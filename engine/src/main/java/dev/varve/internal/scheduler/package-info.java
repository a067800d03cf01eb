/** The scheduler and clock seams: how background work runs, and how callers wait for it. */
@NullMarked
package dev.varve.internal.scheduler;

import org.jspecify.annotations.NullMarked;
