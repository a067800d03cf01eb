/** The results of a run, as JSON and as a table. */
@NullMarked
package dev.varve.bench.report;

import org.jspecify.annotations.NullMarked;
