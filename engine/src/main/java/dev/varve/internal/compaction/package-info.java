/** Carries out one flush or one plan. A job returns an edit and never installs it. */
@NullMarked
package dev.varve.internal.compaction;

import org.jspecify.annotations.NullMarked;
