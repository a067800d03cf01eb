package dev.varve.cli;

import java.io.IOException;
import picocli.CommandLine.Option;

/** Whether a command prints its result for a program. */
final class JsonOption {
  @Option(names = "--json", description = "Print JSON.")
  boolean isOn;

  /** Prints a result that is data, either way. */
  void print(Object json, String text) throws IOException {
    if (isOn) {
      StandardOutput.printJson(json);
    } else if (!text.isEmpty()) {
      StandardOutput.print(text);
    }
  }

  /** Tells what a command has done, which is data only if it was asked for. */
  void report(Fields json, String text) throws IOException {
    if (isOn) {
      StandardOutput.printJson(json);
    } else {
      Messages.say(text);
    }
  }
}
