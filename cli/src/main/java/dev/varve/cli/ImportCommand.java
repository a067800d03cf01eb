package dev.varve.cli;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.cli.bulk.RocksDbSource;
import dev.varve.cli.bulk.RowDigest;
import dev.varve.cli.bulk.Staging;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Copies every column family of a RocksDB database into a new store, and checks the count"
          + " and a checksum of each. It opens the database read-only."
    },
    footer = {"%nExample:", "  varve import rocksdb /var/lib/app/rocks data"})
final class ImportCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "rocksdb", description = "The kind of database.")
  private String kind = "";

  @Parameters(index = "1", paramLabel = "SRC", description = "Its folder.")
  private Path source = Path.of("");

  @Parameters(index = "2", paramLabel = "DIR", description = "A folder that is missing or empty.")
  private Path target = Path.of("");

  @Mixin private JsonOption json = new JsonOption();
  @Mixin private MemoryOption memory = new MemoryOption();

  @Override
  public Integer call() throws IOException {
    UsageException.require(
        kind.equalsIgnoreCase("rocksdb"), "cannot import '" + kind + "', only rocksdb");
    PathChecks.requireFolder(source, "database");
    PathChecks.requireNewAndOutside(target, source);
    Map<String, RowDigest.Sum> sums = new LinkedHashMap<>();
    try (RocksDbSource database = new RocksDbSource(source, Messages::warn);
        Staging staging = new Staging(target, memory.options());
        Progress progress = new Progress()) {
      for (String family : database.columnFamilies()) {
        sums.put(family, stage(database, family, staging.keyspace(family), progress));
      }
      staging.commit();
    }
    try (Store store = Store.open(target, memory.options().readOnly())) {
      sums.forEach((name, sum) -> check(store.keyspace(name), sum));
    }
    report(sums);
    return ExitCode.OK;
  }

  private static RowDigest.Sum stage(
      RocksDbSource database, String family, Staging.Rows staged, Progress progress) {
    RowDigest digest = new RowDigest();
    database.read(
        family,
        (key, value) -> {
          try {
            staged.put(key, value);
          } catch (IllegalArgumentException tooLong) {
            throw new UsageException("column family '" + family + "': " + tooLong.getMessage());
          }
          digest.add(key, value);
          progress.add(key, value);
        });
    staged.finish();
    return digest.sum();
  }

  private void check(Keyspace copy, RowDigest.Sum expected) {
    RowDigest.Sum found = RowDigest.of(copy);
    if (!found.equals(expected)) {
      throw new IllegalStateException(
          "the copy of '%s' has %s, but its source had %s; do not use %s"
              .formatted(copy.name(), describe(found), describe(expected), target));
    }
  }

  private static String describe(RowDigest.Sum sum) {
    return Messages.count(sum.rows(), "row") + ", SHA-256 " + sum.sha256();
  }

  private void report(Map<String, RowDigest.Sum> sums) throws IOException {
    List<Fields> keyspaces = new ArrayList<>();
    StringJoiner lines = new StringJoiner("\n");
    sums.forEach((name, sum) -> {
      keyspaces.add(
          new Fields().with("name", name).with("rows", sum.rows()).with("sha256", sum.sha256()));
      lines.add(name + ": " + describe(sum) + ", checked");
    });
    json.print(new Fields().with("keyspaces", keyspaces), lines.toString());
  }
}
