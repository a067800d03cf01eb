/** The append-only record file that the write-ahead log and the manifest are made of. */
@NullMarked
package dev.varve.internal.log;

import org.jspecify.annotations.NullMarked;
