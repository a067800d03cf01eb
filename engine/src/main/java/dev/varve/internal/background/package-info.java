/** Chooses the next flush or compaction, runs it, and lets callers wait for it. */
@NullMarked
package dev.varve.internal.background;

import org.jspecify.annotations.NullMarked;
