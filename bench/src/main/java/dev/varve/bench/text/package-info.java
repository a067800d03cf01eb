/** Text for a terminal. */
@NullMarked
package dev.varve.bench.text;

import org.jspecify.annotations.NullMarked;
