package dev.varve.cli;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.cli.text.LdbText;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "scan",
    description = "Prints rows as 'key ==> value', in byte order. With --json, an object a line.",
    footer = {
      "%nExamples:",
      "  varve scan data --keyspace users",
      "  varve scan data --prefix a --reverse --limit 10",
      "  varve scan data --from ada --until alan --json"
    })
final class ScanCommand implements Callable<Integer> {
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private RangeOptions keys = new RangeOptions();

  @Option(names = "--reverse", description = "From the last row of the range to the first.")
  private boolean reverse;

  @Option(
      names = "--limit",
      paramLabel = "N",
      converter = Units.Count.class,
      description = "Print at most this many rows.")
  private long limit = Long.MAX_VALUE;

  @Mixin private Notation notation = new Notation();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {
    Range range = keys.range(notation);
    try (Store store = directory.openReadOnly();
        Cursor cursor = keyspace.openExisting(store).cursor(range);
        StandardOutput output = new StandardOutput()) {
      for (long rows = 0; rows < limit && (reverse ? cursor.previous() : cursor.next()); rows++) {
        if (json.isOn) {
          output.json(
              new Fields()
                  .with("key", notation.toJson(cursor.key()))
                  .with("value", notation.toJson(cursor.value())));
        } else {
          output.line(
              notation.format(cursor.key()), LdbText.arrow(), notation.format(cursor.value()));
        }
      }
    }
    return ExitCode.OK;
  }
}
