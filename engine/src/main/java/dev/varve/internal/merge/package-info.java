/** One ordered view of many cursors. */
@NullMarked
package dev.varve.internal.merge;

import org.jspecify.annotations.NullMarked;
