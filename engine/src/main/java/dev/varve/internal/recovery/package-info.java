/** Takes a directory from whatever state it was left in to an open store, and back to rest. */
@NullMarked
package dev.varve.internal.recovery;

import org.jspecify.annotations.NullMarked;
