package dev.varve.cli;

import dev.varve.Store;
import dev.varve.cli.bulk.Staging;
import dev.varve.cli.rocksdb.Family;
import dev.varve.cli.rocksdb.RocksDbSource;
import dev.varve.cli.rocksdb.RowDigest;
import dev.varve.cli.rocksdb.RowException;
import dev.varve.cli.rocksdb.SourceFlags;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Copies every column family of a RocksDB database into a new store, as its application"
          + " would read it, or refuses and says why. It never changes the database."
    },
    footer = {"%nExample:", "  varve import rocksdb /var/lib/app/rocks data"})
final class ImportCommand implements Callable<Integer> {
  record Copy(Map<Family, RowDigest.Sum> sums, boolean hasLoss) {}

  @Parameters(index = "0", paramLabel = "rocksdb", description = "The kind of database.")
  private String kind = "";

  @Parameters(index = "1", paramLabel = "SRC", description = "Its folder.")
  private Path source = Path.of("");

  @Parameters(index = "2", paramLabel = "DIR", description = "A folder that is missing or empty.")
  private Path target = Path.of("");

  @Mixin private SourceFlags flags = new SourceFlags();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private MemoryOption memory = new MemoryOption();

  @Override
  public Integer call() throws IOException {
    report(copy());
    return ExitCode.OK;
  }

  Copy copy() throws IOException {
    UsageException.require(
        kind.equalsIgnoreCase("rocksdb"), "cannot import '" + kind + "', only rocksdb");
    PathChecks.requireFolder(source, "database");
    PathChecks.requireNewAndOutside(target, source);
    Map<Family, RowDigest.Sum> sums = new LinkedHashMap<>();
    // They describe the copy, so a refusal prints none of them.
    List<String> warnings = new ArrayList<>();
    boolean hasLoss;
    try (RocksDbSource database = new RocksDbSource(source, flags, warnings::add);
        Staging staging = new Staging(target, withMergers(database));
        Progress progress = new Progress()) {
      for (Family family : database.families()) {
        sums.put(family, stage(database, family, staging.keyspace(family.name()), progress));
      }
      staging.commit();
      hasLoss = database.hasLoss();
    }
    // At this time, the rows that expired during the import still show.
    InstantSource longAgo = InstantSource.fixed(Instant.EPOCH);
    try (Store store = Store.open(target, memory.options().readOnly().withClock(longAgo))) {
      sums.forEach((family, sum) -> check(store, family.name(), sum));
    }
    warnings.forEach(Messages::warn);
    return new Copy(sums, hasLoss);
  }

  private Options withMergers(RocksDbSource database) {
    Options options = memory.options();
    for (Family family : database.families()) {
      Optional<KeyspaceOptions> merging =
          family.merger().map(KeyspaceOptions.defaults()::withMerger);
      if (merging.isPresent()) {
        options = options.withKeyspace(family.name(), merging.get());
      }
    }
    return options;
  }

  private static RowDigest.Sum stage(
      RocksDbSource database, Family family, Staging.Rows staged, Progress progress) {
    RowDigest digest = new RowDigest();
    try {
      database.read(
          family,
          (key, value, expiresAt) -> {
            try {
              staged.put(key, value, expiresAt);
            } catch (IllegalArgumentException tooLong) {
              throw new UsageException(place(family, key) + ": " + tooLong.getMessage());
            }
            digest.add(key, value, expiresAt);
            progress.add(key, value);
          });
    } catch (RowException e) {
      String message = place(family, e.key()) + " " + e.getMessage();
      throw e.isDamage() ? new IllegalStateException(message, e) : new UsageException(message);
    }
    staged.finish();
    return digest.sum();
  }

  private static String place(Family family, byte[] key) {
    return "the row " + new Notation().abbreviate(key) + " of " + family;
  }

  private void check(Store store, String keyspace, RowDigest.Sum expected) {
    RowDigest.Sum found = RowDigest.of(store.keyspace(keyspace));
    if (!found.equals(expected)) {
      throw new IllegalStateException(
          "the copy of '%s' has %s, but its source had %s; do not use %s"
              .formatted(keyspace, describe(found), describe(expected), target));
    }
  }

  private static String describe(RowDigest.Sum sum) {
    return Messages.count(sum.rows(), "row") + ", SHA-256 " + sum.sha256();
  }

  private void report(Copy copy) throws IOException {
    List<Fields> keyspaces = new ArrayList<>();
    StringJoiner lines = new StringJoiner("\n");
    copy.sums()
        .forEach((family, sum) -> {
          Optional<String> merger = family.merger().map(Merger::name);
          keyspaces.add(
              new Fields()
                  .with("name", family.name())
                  .with("rows", sum.rows())
                  .with("sha256", sum.sha256())
                  .with("merger", merger.orElse(null)));
          lines.add(
              family.name() + ": " + describe(sum) + merger.map(", merger "::concat).orElse(""));
        });
    json.print(
        new Fields().with("keyspaces", keyspaces).with("log_loss", copy.hasLoss()),
        lines.toString());
    if (!json.isOn) {
      Messages.say(
          "read back: the store has the rows that RocksDB's scan gave; "
              + (copy.hasLoss() ? "writes may be missing" : "found no damage or gap in its logs"));
    }
  }
}
