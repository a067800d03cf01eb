/** Reads a RocksDB database as its application would, or says why that cannot be done. */
@NullMarked
package dev.varve.cli.rocksdb;

import org.jspecify.annotations.NullMarked;
