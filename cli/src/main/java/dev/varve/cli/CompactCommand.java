package dev.varve.cli;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    description = {
      "Rewrites keyspaces into their last level, and frees the space of dead rows.",
      "Each keeps its recorded options. Those that are given here replace them, and are recorded."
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
      description = "none, lz4 or zstd, for the new files (default: as recorded).")
  private @Nullable Compression compression;

  @Option(
      names = "--min-separated-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      description =
          "Keep values of this size or more in blob files, or with 0 none (default: as recorded).")
  private @Nullable Long minSeparatedBytes;

  @Mixin private Notation notation = new Notation();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {

    var _ = changed(KeyspaceOptions.defaults()); // Refuses a bad size before the store is touched.
    Map<String, Range> ranges = new LinkedHashMap<>();
    long before;
    try (Store store = directory.openReadOnly()) {
      for (String name : keyspaces.select(store)) {
        ranges.put(
            name, keys.range(keys.isGiven() ? RowForm.of(store, name, notation).keys() : notation));
      }
      before = store.stats().diskBytes();
    }
    long after;
    try (Store store = directory.openExisting(directory.options())) {
      ranges.forEach((name, range) ->
          store.keyspace(name, changed(store.keyspace(name).options())).compact(range));
      after = store.stats().diskBytes();
    }
    json.report(
        new Fields().with("bytes_before", before).with("bytes_after", after),
        "compacted the store from " + Units.format(before) + " to " + Units.format(after));
    return ExitCode.OK;
  }

  private KeyspaceOptions changed(KeyspaceOptions recorded) {
    KeyspaceOptions options =
        compression == null ? recorded : recorded.withCompression(compression);
    if (minSeparatedBytes == null) {
      return options;
    }
    int bytes = Math.clamp(minSeparatedBytes, 0, Integer.MAX_VALUE);
    return bytes == 0
        ? options.withoutValueSeparation()
        : UsageException.blaming(
            "--min-separated-size",
            () -> options.withValueSeparation(bytes, options.garbageThreshold()));
  }
}
