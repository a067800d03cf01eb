/** Reads delimited text, and reads and writes that of ldb. */
@NullMarked
package dev.varve.cli.text;

import org.jspecify.annotations.NullMarked;
