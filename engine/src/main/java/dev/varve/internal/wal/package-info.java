/** The write-ahead log: a chain of files, one for each memtable. */
@NullMarked
package dev.varve.internal.wal;

import org.jspecify.annotations.NullMarked;
