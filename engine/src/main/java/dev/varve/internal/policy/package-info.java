/** Decides what to compact. Pure: a tree goes in and a plan comes out. */
@NullMarked
package dev.varve.internal.policy;

import org.jspecify.annotations.NullMarked;
