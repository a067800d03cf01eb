/**
 * Salvages and describes the files of a store without opening it. They serve the command line, and
 * are not API.
 */
@NullMarked
package dev.varve.internal.tools;

import org.jspecify.annotations.NullMarked;
