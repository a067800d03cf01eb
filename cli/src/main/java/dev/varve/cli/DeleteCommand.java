package dev.varve.cli;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Store;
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

    try (Store store = directory.openExisting(directory.options())) {
      Keyspace target = keyspace.openExisting(store);
      Batch batch = new Batch();
      RowForm form = RowForm.of(store, target.name(), notation);
      List<byte[]> parsed = keys.stream().map(form.keys()::parseKey).toList();
      parsed.forEach(key -> batch.delete(target, key));
      // A write to a map costs its indexes, which a mistyped key should not.
      if (form.map() == null || parsed.stream().anyMatch(target::contains)) {
        form.write(store, batch);
      }
    }
    return ExitCode.OK;
  }
}
