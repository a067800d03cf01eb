package dev.varve.internal.table;

import dev.varve.internal.block.Compressor;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;

/** How the tables of one keyspace are read, and how those of one level are written. */
public record TableSettings(
    Compression compression,
    int compressionLevel,
    double filterBitsPerKey,
    Tuning tuning,
    int filterPrefixBytes,
    ReadMode readMode,
    Origin origin) {
  /** The settings for the last level, assuming that it holds all the data. */
  public static TableSettings of(Options options, KeyspaceOptions own, Origin origin) {
    Tuning tuning = own.tuning().orElse(options.tuning());
    return new TableSettings(
        own.compression(),
        own.compressionLevel().orElse(Compressor.DEFAULT_LEVEL),
        tuning.hasLastLevelFilters() ? tuning.filterBitsPerKey() : 0,
        tuning,
        own.prefixFilterBytes(),
        options.readMode(),
        origin);
  }

  public TableSettings forLevel(Compression itsCompression, double itsFilterBits, long tableBytes) {
    return new TableSettings(
        itsCompression,
        compressionLevel,
        itsFilterBits,
        tuning.withTableBytes(tableBytes),
        filterPrefixBytes,
        readMode,
        origin);
  }
}
