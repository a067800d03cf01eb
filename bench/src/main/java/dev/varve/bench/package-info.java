/** The benchmark lab. {@link dev.varve.bench.run.Coordinator} is the way in. */
@NullMarked
package dev.varve.bench;

import org.jspecify.annotations.NullMarked;
