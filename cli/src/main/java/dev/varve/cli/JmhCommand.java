package dev.varve.cli;

import dev.varve.bench.jmh.launch.JmhLauncher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "jmh",
    customSynopsis = "varve jmh [PATTERN...] [JMH OPTION...]",
    description = {
      "Runs the microbenchmarks whose names match a regular expression, or all of them in"
          + " several minutes."
    },
    preprocessor = JmhCommand.Untouched.class,
    footer = {
      "%nUnlike plain JMH, it exits with 2 for a pattern or -p name that no benchmark",
      "has, and with 4 at the first failure, unless -foe false is given. A wrong",
      "answer is a failure. JAVA_OPTS reaches every fork, and jemalloc is preloaded",
      "if it is installed. Temporary files go under java.io.tmpdir, and are deleted.",
      "%nExamples:",
      "  varve jmh -l",
      "  varve jmh Bloom",
      "  varve jmh 'Merge.*next' -p runs=2,4,8 -f 3 -rf json -rff merge.json",
      "  varve jmh Store -prof gc%n"
    })
final class JmhCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  private final List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    if (arguments.contains("-h") || arguments.contains("--help")) {
      spec.commandLine().usage(System.out);
      new JmhLauncher(List.of()).printOptions();
      return ExitCode.OK;
    }
    return new JmhLauncher(arguments).launch();
  }

  /** Hands over the arguments unparsed, since JMH's long options begin with a single dash. */
  static final class Untouched implements IParameterPreprocessor {
    @Override
    public boolean preprocess(
        Stack<String> remaining, CommandSpec command, ArgSpec argument, Map<String, Object> info) {
      if (remaining.contains("--version") || remaining.contains("-V")) {
        return false;
      }
      ((JmhCommand) command.userObject()).arguments.addAll(remaining.reversed());
      remaining.clear();
      return true;
    }
  }
}
