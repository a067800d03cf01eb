/** What a store throws when the fault is not the caller's. */
@NullMarked
package dev.varve.error;

import org.jspecify.annotations.NullMarked;
