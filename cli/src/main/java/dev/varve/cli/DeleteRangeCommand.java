package dev.varve.cli;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Store;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "delete-range",
    description = "Removes all keys in a range. 'varve compact' then frees their space.",
    footer = {
      "%nExamples:",
      "  varve delete-range data a c",
      "  varve delete-range data --prefix session:",
      "  varve delete-range data --all --keyspace scratch"
    })
final class DeleteRangeCommand implements Callable<Integer> {
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private RangeOptions keys = new RangeOptions();

  @Option(names = "--all", description = "Every key of the keyspace.")
  private boolean all;

  @Mixin private Notation notation = new Notation();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Parameters(index = "1", arity = "0..1", paramLabel = "FROM", description = "As --from.")
  private @Nullable String from;

  @Parameters(index = "2", arity = "0..1", paramLabel = "UNTIL", description = "As --until.")
  private @Nullable String until;

  @Override
  public Integer call() {
    long ways = Stream.of(from != null, keys.isGiven(), all).filter(given -> given).count();
    UsageException.require(
        ways == 1 && (from == null) == (until == null),
        "name the range in one way: as FROM UNTIL, with --from, --until or --prefix, or as --all");
    if (from != null && until != null) {
      keys.set(from, until);
    }
    try (Store store = directory.openExisting(directory.options())) {
      Keyspace target = keyspace.openExisting(store);
      RowForm form = RowForm.of(store, target.name(), notation);
      UsageException.require(
          all || !keys.isUnbounded(form.keys()),
          "an empty --from or --prefix takes in every key; if that is meant, give --all");
      form.write(store, new Batch().deleteRange(target, keys.range(form.keys())));
    }
    return ExitCode.OK;
  }
}
