/** What a store reports about itself. */
@NullMarked
package dev.varve.observe;

import org.jspecify.annotations.NullMarked;
