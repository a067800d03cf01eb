package dev.varve.bench.jmh.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.bench.jmh.Findings;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.Objects;
import org.openjdk.jmh.runner.Defaults;
import org.openjdk.jmh.runner.ProfilersFailedException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** The JVM in which JMH runs: its main, with {@link Findings} added and failures made loud. */
public final class JmhHost {
  // The exit codes of the varve command.
  private static final int BAD_INPUT = 2;
  private static final int FAILED = 4;

  private JmhHost() {}

  public static void main(String[] arguments) throws CommandLineOptionException {
    CommandLineOptions given = new CommandLineOptions(arguments);
    Options options =
        new OptionsBuilder()
            .parent(given)
            .addProfiler(Findings.class)
            .shouldFailOnError(given.shouldFailOnError().orElse(true))
            .build();
    try {
      new Runner(options, new SuiteTables(output(options)).asFormat()).run();
    } catch (FileNotFoundException e) {
      exit(BAD_INPUT, "-o cannot be written: " + e.getMessage());
    } catch (ProfilersFailedException e) {
      exit(BAD_INPUT, "cannot use a profiler ('varve jmh -lprof' lists them): " + causeOf(e));
    } catch (RunnerException e) {
      exit(FAILED, causeOf(e));
    }
  }

  /** What JMH would choose by itself, from -o and -v. */
  private static OutputFormat output(Options options) throws FileNotFoundException {
    PrintStream to =
        options.getOutput().hasValue()
            ? new PrintStream(new FileOutputStream(options.getOutput().get()), true, UTF_8)
            : System.out;
    return OutputFormatFactory.createFormatInstance(
        to, options.verbosity().orElse(Defaults.VERBOSITY));
  }

  private static void exit(int code, String problem) {
    System.err.println("varve: " + problem.lines().findFirst().orElse(""));
    System.exit(code);
  }

  /** JMH wraps what a benchmark threw, and hangs it on the wrapper as suppressed. */
  private static String causeOf(Throwable failure) {
    if (failure.getSuppressed().length > 0) {
      return causeOf(failure.getSuppressed()[0]);
    }
    Throwable cause = failure.getCause();
    return cause != null
        ? causeOf(cause)
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
