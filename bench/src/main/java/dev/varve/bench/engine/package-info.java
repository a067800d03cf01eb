/** The engines under test, behind one interface. */
@NullMarked
package dev.varve.bench.engine;

import org.jspecify.annotations.NullMarked;
