package dev.varve.cli;

import dev.varve.options.Budget;
import dev.varve.options.Options;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The memory that a command may take off the heap. */
final class MemoryOption {
  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      description = "The engine's memory budget (default: 256MiB).")
  private @Nullable Long bytes;

  private @Nullable Options options;

  /** The same budget for every store and bulk writer of the command. */
  Options options() {
    if (options == null) {
      Long size = bytes;
      options =
          size == null
              ? Options.defaults()
              : Options.defaults()
                  .withBudget(UsageException.blaming("--memory", () -> Budget.ofBytes(size)));
    }
    return options;
  }
}
