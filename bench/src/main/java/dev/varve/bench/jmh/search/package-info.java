/** The searches that a get is made of. */
@NullMarked
package dev.varve.bench.jmh.search;

import org.jspecify.annotations.NullMarked;
