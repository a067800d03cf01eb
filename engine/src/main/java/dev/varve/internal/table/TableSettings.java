package dev.varve.internal.table;

import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;

/** How the tables of one keyspace are written and read. */
public record TableSettings(
    Compression compression, Tuning tuning, int filterPrefixBytes, ReadMode readMode) {
  public static TableSettings of(Options options, String keyspace) {
    KeyspaceOptions own = options.keyspaces().getOrDefault(keyspace, KeyspaceOptions.defaults());
    return new TableSettings(
        own.compression(),
        own.tuning().orElse(options.tuning()),
        own.filterPrefixBytes(),
        options.readMode());
  }
}
