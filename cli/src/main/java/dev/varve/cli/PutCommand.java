package dev.varve.cli;

import dev.varve.Batch;
import dev.varve.Store;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "put",
    description = "Writes one row, and creates the store and the keyspace if need be.",
    footer = {
      """
      %nIn a typed map, keys and values are text, and a record is a JSON object with all its \
      components. An instant is like 2024-05-01T12:00:00Z, and bytes inside a record are \
      hexadecimal. A row that does not fit the codecs is refused. A write empties the map's \
      indexes, which the application builds again when it next declares them.\
      """,
      "%nExamples:",
      "  varve put data ada 1815",
      "  varve put data --keyspace orders 7 '{\"customer\":\"ada\",\"cents\":1250}'"
    })
final class PutCommand implements Callable<Integer> {
  @Mixin private StoreArgument directory = new StoreArgument();
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();
  @Mixin private Notation notation = new Notation();

  @Parameters(index = "1", paramLabel = "KEY", description = "The key.")
  private String key = "";

  @Parameters(index = "2", paramLabel = "VALUE", description = "The value.")
  private String value = "";

  @Override
  public Integer call() {
    // Before the store is created, which a bad argument must not do.
    var _ = notation.parseKey(key);
    var _ = notation.parse("VALUE", value);
    String name = keyspace.nameToCreate();
    try (Store store = directory.openOrCreate()) {
      RowForm form = RowForm.of(store, name, notation);
      byte[] keyBytes = form.keys().parseKey(key);
      byte[] valueBytes = form.values().parse("VALUE", value);
      form.checkWritable(keyBytes, valueBytes);
      form.write(store, new Batch().put(store.keyspace(name), keyBytes, valueBytes));
    }
    return ExitCode.OK;
  }
}
