/** Reads delimited text into keys and values. */
@NullMarked
package dev.varve.cli.text;

import org.jspecify.annotations.NullMarked;
