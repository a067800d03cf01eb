/** What is live and visible in a store. Holds no policy, threads or user operations. */
@NullMarked
package dev.varve.internal.state;

import org.jspecify.annotations.NullMarked;
