/** Brings rows from elsewhere into a store, all at once. */
@NullMarked
package dev.varve.cli.bulk;

import org.jspecify.annotations.NullMarked;
