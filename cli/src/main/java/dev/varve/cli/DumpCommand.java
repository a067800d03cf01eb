package dev.varve.cli;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Store;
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
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private RangeOptions keys = new RangeOptions();
  @Mixin private Notation notation = new Notation();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {
    Range range = keys.range(notation);
    try (Store store = directory.openReadOnly();
        Cursor cursor = keyspace.openExisting(store).cursor(range);
        StandardOutput output = new StandardOutput()) {
      if (!notation.isHex()) {
        refuseAmbiguousRows(cursor);
      }
      long rows = 0;
      for (boolean onRow = cursor.seek(new byte[0]); onRow; onRow = cursor.next(), rows++) {
        output.line(
            notation.format(cursor.key()), LdbText.arrow(), notation.format(cursor.value()));
      }
      output.text(LdbText.TRAILER + rows);
    }
    return ExitCode.OK;
  }

  /** A pass of its own, so that a pipe gets the whole dump or none of it. */
  private void refuseAmbiguousRows(Cursor cursor) {
    while (cursor.next()) {
      String flaw = LdbText.ambiguityOf(cursor.key(), cursor.value());
      if (flaw != null) {
        throw new UsageException(
            "the row of %s would not load back, because %s; give --hex"
                .formatted(notation.abbreviate(cursor.key()), flaw));
      }
    }
  }
}
