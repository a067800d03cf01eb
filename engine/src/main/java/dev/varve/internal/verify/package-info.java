/** Checks an open store against its files. */
@NullMarked
package dev.varve.internal.verify;

import org.jspecify.annotations.NullMarked;
