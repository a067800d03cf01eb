/** Tables for a terminal, and JSON. */
@NullMarked
package dev.varve.bench.text;

import org.jspecify.annotations.NullMarked;
