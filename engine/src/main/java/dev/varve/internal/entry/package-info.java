/** Keys, their entries and range deletes; batches of them; and one ordered view of many cursors. */
@NullMarked
package dev.varve.internal.entry;

import org.jspecify.annotations.NullMarked;
