package dev.varve.cli;

import dev.varve.Cursor;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "scan",
    description = "Prints rows as 'key ==> value', in byte order. With --json, an object a line.",
    footer = {
      """
      %nOn a terminal, backslashes, control characters and bytes that are not UTF-8 are escaped. \
      With --json, keys and values that are not UTF-8 need --hex.

      A typed map prints as text and JSON, except that what the application's own codec wrote \
      prints as it is. If its key is a record, --from, --until and --prefix also take the first \
      components alone.\
      """,
      "%nExamples:",
      "  varve scan data --keyspace users",
      "  varve scan data --prefix a --reverse --limit 10",
      "  varve scan data --from ada --until alan --json"
    })
final class ScanCommand implements Callable<Integer> {
  @Mixin private RowSelection selection = new RowSelection();

  @Option(names = "--reverse", description = "From the last row of the range to the first.")
  private boolean reverse;

  @Option(
      names = "--limit",
      paramLabel = "COUNT",
      converter = Units.Count.class,
      description = "Print at most this many rows.")
  private long limit = Long.MAX_VALUE;

  @Mixin private JsonOption json = new JsonOption();

  @Override
  public Integer call() throws IOException {
    selection.printWith(this::print);
    return ExitCode.OK;
  }

  private void print(Cursor rows, RowForm form, StandardOutput output) throws IOException {
    for (long count = 0; count < limit && (reverse ? rows.previous() : rows.next()); count++) {
      if (json.isOn) {
        output.json(form.toJson(rows.key(), rows.value()));
      } else {
        output.line(form.format(rows.key(), rows.value()));
      }
    }
  }
}
