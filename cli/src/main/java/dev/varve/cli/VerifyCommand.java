package dev.varve.cli;

import dev.varve.Store;
import dev.varve.error.CorruptionException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify",
    description = {
      "Reads the whole store, and prints 'ok' or names the damage.",
      "Keyspaces share the log and the manifest, so --keyspace only checks that its name exists."
    },
    footer = {"%nExample:", "  varve verify data"})
final class VerifyCommand implements Callable<Integer> {
  @Mixin private KeyspaceFilter keyspaces = new KeyspaceFilter();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Override
  public Integer call() throws IOException {
    long droppedBytes;
    try (Store store = directory.openReadOnly()) {
      keyspaces.select(store);
      store.verify();
      droppedBytes = store.stats().droppedTailBytes();
    } catch (CorruptionException e) {
      json.print(
          new Fields()
              .with("ok", false)
              .with("file", e.file().toString())
              .with("offset", e.offset())
              .with("message", e.getMessage()),
          "");
      throw e;
    }
    if (droppedBytes > 0) {
      Messages.warn(
          "ignored a torn log tail of "
              + droppedBytes
              + " bytes, left by a crash or by a write in progress");
    }
    json.print(new Fields().with("ok", true).with("torn_tail_bytes", droppedBytes), "ok");
    return ExitCode.OK;
  }
}
