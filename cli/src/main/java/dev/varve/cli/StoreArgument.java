package dev.varve.cli;

import dev.varve.Store;
import dev.varve.options.Options;
import java.nio.file.Path;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The folder that a command works on. */
final class StoreArgument {
  @Parameters(index = "0", paramLabel = "DIR", description = "The store's folder.")
  @SuppressWarnings("NullAway.Init") // picocli requires it.
  private Path directory;

  @Mixin private MemoryOption memory = new MemoryOption();

  Path path() {
    return directory;
  }

  Options options() {
    return memory.options();
  }

  Store openOrCreate() {
    Folders.requireUsable(directory);
    return Store.open(directory, options());
  }

  Store openExisting(Options options) {
    Folders.requireExisting(directory, "store");
    return Store.open(directory, options.mustExist());
  }

  /** Opens the store for a command that reads, and changes no file. */
  Store openReadOnly() {
    return openExisting(options().readOnly());
  }
}
