/** The data of a run, and the operations that write, read and check it. */
@NullMarked
package dev.varve.bench.workload;

import org.jspecify.annotations.NullMarked;
