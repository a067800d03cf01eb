package dev.varve.cli;

import dev.varve.Store;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = "Prints the value of one key.",
    footer = {"%nExample:", "  varve get data ada"})
final class GetCommand implements Callable<Integer> {
  @Mixin private StoreArgument directory = new StoreArgument();
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private Notation notation = new Notation();

  @Parameters(index = "1", paramLabel = "KEY", description = "The key.")
  private String key = "";

  @Override
  public Integer call() throws IOException {
    byte[] keyBytes = notation.parse("KEY", key);
    try (Store store = directory.openReadOnly();
        StandardOutput output = new StandardOutput()) {
      byte[] value = keyspace.openExisting(store).get(keyBytes);
      if (value == null) {
        System.err.println("varve: key not found");
        return ExitCode.KEY_ABSENT;
      }
      output.line(notation.format(value));
      return ExitCode.OK;
    }
  }
}
