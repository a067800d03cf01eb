package dev.varve.cli;

import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.options.Options;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The folder that a command works on. */
final class StoreArgument {
  private static final String MANIFEST = "varve.manifest";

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
    PathChecks.requireRoomForFolder(directory);
    return use(() -> Store.open(directory, options()));
  }

  Store openExisting(Options options) {
    PathChecks.requireFolder(directory, "store");
    return use(() -> Store.open(directory, options.mustExist()));
  }

  /** Opens the store for a command that reads, and changes no file. */
  Store openReadOnly() {
    return openExisting(options().readOnly());
  }

  /** Reports the engine's refusal of a folder that holds no store as a bad argument. */
  <T> T use(Supplier<T> opening) {
    try {
      return opening.get();
    } catch (StoreException e) {
      // Damage and locks have their own types, and a failure of the device has a cause.
      boolean isRefusal = e.getClass() == StoreException.class && e.getCause() == null;
      if (isRefusal && Files.notExists(directory.resolve(MANIFEST))) {
        throw new UsageException(String.valueOf(e.getMessage()));
      }
      throw e;
    }
  }
}
