/** Sets runs beside each other, and tells a regression from noise. */
@NullMarked
package dev.varve.bench.compare;

import org.jspecify.annotations.NullMarked;
