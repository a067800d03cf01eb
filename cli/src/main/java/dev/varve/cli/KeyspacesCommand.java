package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Store;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "keyspaces",
    description = "Prints the names of the keyspaces, one a line.",
    footer = {"%nExample:", "  varve keyspaces data"})
final class KeyspacesCommand implements Callable<Integer> {
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {
    try (Store store = directory.openReadOnly();
        StandardOutput output = new StandardOutput()) {
      if (json.isOn) {
        output.json(List.copyOf(store.keyspaceNames()));
        return ExitCode.OK;
      }
      for (String name : store.keyspaceNames()) {
        output.line(name.getBytes(UTF_8));
      }
    }
    return ExitCode.OK;
  }
}
