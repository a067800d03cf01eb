/** Keys, their order and hash, and the versions that a key can have. */
@NullMarked
package dev.varve.internal.entry;

import org.jspecify.annotations.NullMarked;
