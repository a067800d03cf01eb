package dev.varve.cli;

import dev.varve.Store;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify",
    description = "Reads the whole store, and prints 'ok' or names the damage.",
    footer = {"%nExample:", "  varve verify data"})
final class VerifyCommand implements Callable<Integer> {
  @Mixin private StoreArgument directory = new StoreArgument();
  @Mixin private KeyspaceFilter keyspaces = new KeyspaceFilter();

  @Override
  public Integer call() throws IOException {
    try (Store store = directory.openReadOnly()) {
      keyspaces.select(store); // Keyspaces share the log and manifest, so all is read regardless.
      store.verify();
      long droppedBytes = store.stats().droppedTailBytes();
      if (droppedBytes > 0) {
        System.err.println("varve: ignored a torn log tail of " + droppedBytes + " bytes");
      }
    }
    StandardOutput.print("ok");
    return ExitCode.OK;
  }
}
