/** The file that says which keyspaces, tables and logs make up a store. */
@NullMarked
package dev.varve.internal.manifest;

import org.jspecify.annotations.NullMarked;
