/** What each suite concludes from its steps, beside the published figures and the targets. */
@NullMarked
package dev.varve.bench.summary;

import org.jspecify.annotations.NullMarked;
