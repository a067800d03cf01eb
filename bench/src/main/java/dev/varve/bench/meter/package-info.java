/** What the operating system and the JVM can tell about the cost of a step. */
@NullMarked
package dev.varve.bench.meter;

import org.jspecify.annotations.NullMarked;
