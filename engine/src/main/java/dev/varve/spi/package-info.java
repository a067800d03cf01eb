/** Code of the application's that a store calls. */
@NullMarked
package dev.varve.spi;

import org.jspecify.annotations.NullMarked;
