/** What a store records of its maps, which the command line reads too. Not a supported API. */
@NullMarked
package dev.varve.typed.internal;

import org.jspecify.annotations.NullMarked;
