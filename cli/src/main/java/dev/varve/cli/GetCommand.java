package dev.varve.cli;

import dev.varve.Keyspace;
import dev.varve.Store;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = "Prints the value of one key.",
    footer = {"%nExamples:", "  varve get data ada", "  varve get data --hex 0x616461 --json"})
final class GetCommand implements Callable<Integer> {
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private Notation notation = new Notation();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Parameters(index = "1", paramLabel = "KEY", description = "The key.")
  private String key = "";

  @Override
  public Integer call() throws IOException {

    try (Store store = directory.openReadOnly();
        StandardOutput output = new StandardOutput()) {
      Keyspace rows = keyspace.openExisting(store);
      RowForm form = RowForm.of(store, rows.name(), notation);
      byte[] keyBytes = form.keys().parse("KEY", key);
      byte[] value = rows.get(keyBytes);
      if (value == null) {
        Messages.fail("key not found");
        return ExitCode.KEY_ABSENT;
      } else if (json.isOn) {
        output.json(form.toJson(keyBytes, value));
      } else {
        output.line(form.values().format(value));
      }
      return ExitCode.OK;
    }
  }
}
