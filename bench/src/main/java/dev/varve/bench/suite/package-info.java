/** What to run: suites, their steps, and the options that size them. */
@NullMarked
package dev.varve.bench.suite;

import org.jspecify.annotations.NullMarked;
