/** A stand-in for RocksDB's db_bench: its flags and its output, on the lab's steps. */
@NullMarked
package dev.varve.bench.dbbench;

import org.jspecify.annotations.NullMarked;
