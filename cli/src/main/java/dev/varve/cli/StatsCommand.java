package dev.varve.cli;

import dev.varve.Store;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "stats",
    description = "Prints the store's size and the levels of all its keyspaces.",
    footer = {"%nExample:", "  varve stats data"})
final class StatsCommand implements Callable<Integer> {
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {
    try (Store store = directory.openReadOnly()) {
      StandardOutput.print(
          "keyspaces: " + String.join(", ", store.keyspaceNames()) + "\n" + store.stats());
    }
    return ExitCode.OK;
  }
}
