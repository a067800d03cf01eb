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
    footer = {
      """
      %nStop the database's writer first, or import a checkpoint. Restore a backup before you \
      import it. Block-based, plain and cuckoo tables and blob files are read as the OPTIONS file \
      says. Without that file, RocksDB's defaults apply. It is then refused if it has merge \
      operands, or if all values of a family end as those of a TtlDB would and neither --ttl nor \
      --as-stored is given.

      A TtlDB's values lose their timestamps, and its rows expire by the recorded TTL. Rows that \
      are past it are left out and counted. Rows that another compaction filter has not yet \
      removed are copied, with a warning.

      A TransactionDB's committed rows are copied. A prepared transaction is left out and named, \
      so commit it first to keep it. Under WRITE_UNPREPARED, one that has written rows ahead of \
      its prepare must be ended first. Under that policy and WRITE_PREPARED, the temp folder \
      needs room for twice the logs.

      The logs in a separate wal_dir are read, unless SRC is a checkpoint. A restored backup can \
      look like one, and then needs --wal-dir. The db_paths are taken from the file LOG.

      Merge operands are applied, and the keyspace gets the matching built-in merger:
        uint64add     littleEndianSum, which refuses an operand that does not have 8 bytes
        stringappend  append. A delimiter of several bytes must be modified UTF-8
        max           max
        bytesxor      xor
        put           replace
        sortlist      sortedInts, which keeps the numbers of the value where RocksDB drops them
      A sortlist that still has operands is refused, since RocksDB can invent numbers when it \
      reads them.

      It also refuses any other merge operator, a TtlDB with a merge operator, a comparator other \
      than the bytewise one, user-defined timestamps, wide columns, the stacked BlobDB, a key \
      over 64 KiB and a value over 256 MiB.

      It checks every byte of the logs and the manifest, and compares them with each other. It \
      has RocksDB look up one row in 64 again, and every row of a plain or cuckoo table. At the \
      end it reads the new store back, and compares each keyspace's count and SHA-256. No check \
      can find:
        - the loss of a newest log that the manifest does not name yet;
        - a newest log that was cut exactly between two records;
        - a log that was deleted from a checkpoint;
        - a log deleted from between two others, in a TransactionDB or with no OPTIONS file;
        - a changed value in a plain or cuckoo table, which has no checksums.\
      """,
      "%nExample:",
      "  varve import rocksdb /var/lib/app/rocks data"
    })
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
