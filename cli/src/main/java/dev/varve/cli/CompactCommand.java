package dev.varve.cli;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    description = {
      "Rewrites keyspaces into their last level, and frees the space of dead rows.",
      "A store does not record its options, so give those that its application uses."
    },
    footer = {
      "%nExamples:",
      "  varve compact data",
      "  varve compact data --keyspace logs --prefix 2024- --compression zstd"
    })
final class CompactCommand implements Callable<Integer> {
  @Mixin private KeyspaceFilter keyspaces = new KeyspaceFilter();
  @Mixin private RangeOptions keys = new RangeOptions();

  @Option(
      names = "--compression",
      paramLabel = "CODEC",
      description = "none, lz4 or zstd, for the new files (default: lz4).")
  private Compression compression = Compression.LZ4;

  @Option(
      names = "--min-separated-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      description = "Keep values of this size or more in blob files (default: none).")
  private @Nullable Long minSeparatedBytes;

  @Mixin private Notation notation = new Notation();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {
    Range range = keys.range(notation);
    KeyspaceOptions own = keyspaceOptions();
    Set<String> names;
    long before;
    try (Store store = directory.openReadOnly()) {
      names = keyspaces.select(store);
      before = store.stats().diskBytes();
    }
    Options options = directory.options();
    for (String name : names) {
      options = options.withKeyspace(name, own);
    }
    long after;
    try (Store store = directory.openExisting(options)) {
      names.forEach(name -> store.keyspace(name).compact(range));
      after = store.stats().diskBytes();
    }
    json.report(
        new Fields().with("bytes_before", before).with("bytes_after", after),
        "compacted the store from " + Units.format(before) + " to " + Units.format(after));
    return ExitCode.OK;
  }

  private KeyspaceOptions keyspaceOptions() {
    KeyspaceOptions options = KeyspaceOptions.defaults().withCompression(compression);
    if (minSeparatedBytes == null) {
      return options;
    }
    int bytes = Math.clamp(minSeparatedBytes, 0, Integer.MAX_VALUE);
    return UsageException.blaming("--min-separated-size", () -> options.withValueSeparation(bytes));
  }
}
