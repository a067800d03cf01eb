package dev.varve.cli;

import dev.varve.Store;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "put",
    description = "Writes one row, and creates the store and the keyspace if need be.",
    footer = {"%nExample:", "  varve put data ada 1815"})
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
    byte[] keyBytes = notation.parseKey(key);
    byte[] valueBytes = notation.parse("VALUE", value);
    String name = keyspace.nameToCreate();
    try (Store store = directory.openOrCreate()) {
      store.keyspace(name).put(keyBytes, valueBytes);
      store.sync();
    }
    return ExitCode.OK;
  }
}
