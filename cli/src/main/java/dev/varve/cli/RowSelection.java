package dev.varve.cli;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Store;
import java.io.IOException;
import picocli.CommandLine.Mixin;

/** The arguments of a command that prints a range of one keyspace. */
final class RowSelection {
  interface Printer {
    void print(Cursor rows, Notation notation, StandardOutput output) throws IOException;
  }

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private RangeOptions keys = new RangeOptions();
  @Mixin private Notation notation = new Notation();
  @Mixin private StoreArgument directory = new StoreArgument();

  void printWith(Printer printer) throws IOException {
    Range range = keys.range(notation);
    try (Store store = directory.openReadOnly();
        Cursor rows = keyspace.openExisting(store).cursor(range);
        StandardOutput output = new StandardOutput()) {
      printer.print(rows, notation, output);
    }
  }
}
