package dev.varve.cli.rocksdb;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What only the user can say of a database. A refusal names the flag that it needs. */
public final class SourceFlags {
  @Option(
      names = "--accept-log-loss",
      description = "Copy what RocksDB recovers from logs that are damaged, torn or missing.")
  boolean acceptsLogLoss;

  @Option(
      names = "--wal-dir",
      paramLabel = "FOLDER",
      description = "Where the logs are (default: where the database recorded).")
  @Nullable Path logFolder;

  @Option(
      names = "--db-path",
      paramLabel = "FOLDER",
      description = "A folder of db_paths or cf_paths that holds tables. May be repeated.")
  List<Path> tableFolders = new ArrayList<>();

  @Option(
      names = "--ttl",
      paramLabel = "SECONDS",
      description = "Read it as a TtlDB with this TTL, or 0 for no expiry (default: as recorded).")
  @Nullable Integer ttlSeconds;

  @Option(
      names = "--as-stored",
      description = "Do not read it as a TtlDB: keep every byte of each value, with no expiry.")
  boolean keepsTimestamps;

  @Option(
      names = "--delimiter",
      paramLabel = "HEX",
      description = "The delimiter of stringappend where none is recorded, like 2C for a comma.")
  @Nullable String delimiter;
}
