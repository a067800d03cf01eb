package dev.varve.cli;

import dev.varve.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "checkpoint",
    description = "Copies a store into a new folder, with hard links where that is possible.",
    footer = {"%nExample:", "  varve checkpoint data backups/monday"})
final class CheckpointCommand implements Callable<Integer> {
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Parameters(index = "1", paramLabel = "NEW", description = "A folder that is missing or empty.")
  private Path target = Path.of("");

  @Override
  public Integer call() throws IOException {
    try (Store store = directory.openReadOnly()) {
      PathChecks.requireNewAndOutside(target, directory.path());
      List<String> files = store.checkpoint(target).files().stream().map(Path::toString).toList();
      json.report(
          new Fields().with("directory", target.toString()).with("files", files),
          "made a checkpoint of " + Messages.count(files.size(), "file") + " in " + target);
    }
    return ExitCode.OK;
  }
}
