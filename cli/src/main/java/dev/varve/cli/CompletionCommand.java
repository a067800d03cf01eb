package dev.varve.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Prints a script that completes commands and options in bash and zsh.",
    footer = {"%nExample:", "  source <(varve completion)"})
final class CompletionCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException {
    StandardOutput.print(AutoComplete.bash("varve", Varve.commandLine(Varve.COMMANDS)));
    return ExitCode.OK;
  }
}
