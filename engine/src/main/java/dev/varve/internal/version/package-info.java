/**
 * What a store consists of, as immutable values; the edits that change it; and the manifest that
 * records them.
 */
@NullMarked
package dev.varve.internal.version;

import org.jspecify.annotations.NullMarked;
