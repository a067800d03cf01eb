/** The {@code varve} command. Each subcommand parses, calls and prints. */
@NullMarked
package dev.varve.cli;

import org.jspecify.annotations.NullMarked;
