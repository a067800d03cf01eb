/** Cost models: what a tree of some shape should cost, worked out without running it. */
@NullMarked
package dev.varve.planner;

import org.jspecify.annotations.NullMarked;
