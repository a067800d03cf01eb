/** The coordinator, which starts one worker per engine and lets them take turns. */
@NullMarked
package dev.varve.bench.run;

import org.jspecify.annotations.NullMarked;
