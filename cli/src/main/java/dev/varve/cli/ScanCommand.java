package dev.varve.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Store;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "scan",
    description = "Prints every row as 'key ==> value', in byte order.",
    footer = {"%nExample:", "  varve scan data --keyspace users"})
final class ScanCommand implements Callable<Integer> {
  private static final byte[] ARROW = " ==> ".getBytes(US_ASCII);

  @Mixin private StoreArgument directory = new StoreArgument();
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private Notation notation = new Notation();

  @Override
  public Integer call() throws IOException {
    try (Store store = directory.openReadOnly();
        Cursor cursor = keyspace.openExisting(store).cursor(Range.all());
        StandardOutput output = new StandardOutput()) {
      while (cursor.next()) {
        output.line(notation.format(cursor.key()), ARROW, notation.format(cursor.value()));
      }
    }
    return ExitCode.OK;
  }
}
