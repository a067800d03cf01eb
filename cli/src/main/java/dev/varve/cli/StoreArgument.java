package dev.varve.cli;

import static dev.varve.cli.UsageException.require;

import dev.varve.Store;
import dev.varve.options.Options;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** The folder that a command works on. */
final class StoreArgument {
  @Parameters(index = "0", paramLabel = "DIR", description = "The store's folder.")
  @SuppressWarnings("NullAway.Init") // picocli requires it.
  private Path directory;

  Store openOrCreate() {
    require(!directory.toString().isEmpty(), "DIR is empty; write . for the current folder");
    require(
        Files.isDirectory(directory) || !Files.exists(directory), directory + " is not a folder");
    return Store.open(directory);
  }

  /** Opens the store for a command that reads, and changes no file. */
  Store openReadOnly() {
    require(Files.exists(directory), "no store at " + directory + ": no such folder");
    require(Files.isDirectory(directory), directory + " is not a folder");
    return Store.open(directory, Options.defaults().readOnly());
  }
}
