package dev.varve.cli;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.options.Durability;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "delete",
    description = "Removes keys, all at once. A key that is absent is no error.",
    footer = {"%nExample:", "  varve delete data ada alan"})
final class DeleteCommand implements Callable<Integer> {
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private Notation notation = new Notation();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Parameters(index = "1..*", arity = "1..*", paramLabel = "KEY", description = "The keys.")
  private List<String> keys = List.of();

  @Override
  public Integer call() {
    List<byte[]> parsed = keys.stream().map(notation::parseKey).toList();
    try (Store store = directory.openExisting(directory.options())) {
      Keyspace target = keyspace.openExisting(store);
      Batch batch = new Batch();
      parsed.forEach(key -> batch.delete(target, key));
      store.write(batch, Durability.POWER_LOSS);
    }
    return ExitCode.OK;
  }
}
