/** Describes the content of one file of a store, sound or damaged. */
@NullMarked
package dev.varve.internal.inspect;

import org.jspecify.annotations.NullMarked;
