/** Publishes a store's figures through Micrometer. */
@NullMarked
package dev.varve.micrometer;

import org.jspecify.annotations.NullMarked;
