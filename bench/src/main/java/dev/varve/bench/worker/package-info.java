/** The JVM that holds one engine and measures what it is asked to do. */
@NullMarked
package dev.varve.bench.worker;

import org.jspecify.annotations.NullMarked;
