package dev.varve.cli;

import dev.varve.Cursor;
import dev.varve.cli.text.LdbText;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "dump",
    description = "Prints a keyspace as RocksDB's 'ldb dump' does, for 'ldb load' or 'varve load'.",
    footer = {
      "%nExamples:",
      "  varve dump data --hex | ldb --db=rocks --create_if_missing --hex load",
      "  varve dump data --prefix user: > users.txt"
    })
final class DumpCommand implements Callable<Integer> {
  @Mixin private RowSelection selection = new RowSelection();

  @Override
  public Integer call() throws IOException {
    selection.printWith(DumpCommand::print);
    return ExitCode.OK;
  }

  private static void print(Cursor rows, Notation notation, StandardOutput output)
      throws IOException {
    if (!notation.isHex()) {
      refuseAmbiguousRows(rows, notation);
    }
    long count = 0;
    for (boolean onRow = rows.seek(new byte[0]); onRow; onRow = rows.next(), count++) {
      output.line(notation.format(rows.key(), rows.value()));
    }
    output.text(LdbText.TRAILER + count);
  }

  /** A pass of its own, so that a pipe gets the whole dump or none of it. */
  private static void refuseAmbiguousRows(Cursor rows, Notation notation) {
    while (rows.next()) {
      String flaw = LdbText.ambiguityOf(rows.key(), rows.value());
      if (flaw != null) {
        throw new UsageException(
            "the row of %s would not load back, because %s; give --hex"
                .formatted(notation.abbreviate(rows.key()), flaw));
      }
    }
  }
}
