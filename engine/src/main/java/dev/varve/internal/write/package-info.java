/** Paces, orders, logs, applies and publishes writes. */
@NullMarked
package dev.varve.internal.write;

import org.jspecify.annotations.NullMarked;
