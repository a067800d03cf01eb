package dev.varve.cli;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Store;
import java.io.IOException;
import picocli.CommandLine.Mixin;

/** The arguments of a command that prints a range of one keyspace. */
final class RowSelection {
  interface Printer {
    void print(Cursor rows, RowForm form, StandardOutput output) throws IOException;
  }

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private RangeOptions keys = new RangeOptions();
  @Mixin private Notation notation = new Notation();
  @Mixin private StoreArgument directory = new StoreArgument();

  Notation notation() {
    return notation;
  }

  void printWith(Printer printer) throws IOException {
    try (Store store = directory.openReadOnly();
        StandardOutput output = new StandardOutput()) {
      Keyspace selected = keyspace.openExisting(store);
      RowForm form = RowForm.of(store, selected.name(), notation);
      try (Cursor rows = selected.cursor(keys.range(form.keys()))) {
        printer.print(rows, form, output);
      }
    }
  }
}
