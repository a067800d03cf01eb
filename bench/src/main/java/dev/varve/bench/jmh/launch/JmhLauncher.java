package dev.varve.bench.jmh.launch;

import dev.varve.bench.JavaProcess;
import dev.varve.bench.jmh.ScratchFolder;
import dev.varve.bench.worker.Jemalloc;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Takes JMH's own arguments, refuses those that cannot work, and lists or runs the benchmarks. */
public final class JmhLauncher {
  private final List<String> arguments;
  private final CommandLineOptions options;

  /**
   * Parses the arguments.
   *
   * @throws IllegalArgumentException if JMH does not know them
   */
  public JmhLauncher(List<String> arguments) {
    this.arguments = List.copyOf(arguments);
    try {
      options = new CommandLineOptions(arguments.toArray(new String[0]));
    } catch (CommandLineOptionException e) {
      throw new IllegalArgumentException(e.getMessage() + " (see 'varve jmh -h')", e);
    }
  }

  /** Prints JMH's account of its options on standard output, where other commands put help. */
  public void printOptions() throws IOException {
    PrintStream standardError = System.err;
    System.setErr(System.out);
    try {
      options.showHelp();
    } finally {
      System.setErr(standardError);
    }
  }

  /**
   * Does what the arguments ask, and returns the exit code.
   *
   * @throws IllegalArgumentException for a pattern or a parameter that no benchmark has
   */
  public int launch() throws IOException {
    if (options.shouldListProfilers()) {
      options.listProfilers();
    } else if (options.shouldListResultFormats()) {
      options.listResultFormats();
    } else {
      checkSelection();
      if (options.shouldList()) {
        new Runner(options).list();
      } else if (options.shouldListWithParams()) {
        new Runner(options).listWithParams(options);
      } else {
        return runInOwnJvm();
      }
    }
    return 0;
  }

  /** JMH would pass over a misspelt pattern beside a good one, and over any misspelt parameter. */
  private void checkSelection() {
    for (String pattern : options.getIncludes()) {
      if (select(List.of(pattern), List.of()).isEmpty()) {
        throw new IllegalArgumentException(
            "no benchmark matches '" + pattern + "' ('varve jmh -l' lists them)");
      }
    }
    Set<BenchmarkListEntry> selected = select(options.getIncludes(), options.getExcludes());
    if (selected.isEmpty()) {
      throw new IllegalArgumentException("-e excludes every benchmark");
    }
    Set<String> known = new TreeSet<>();
    selected.forEach(it -> known.addAll(it.getParams().orElse(Map.of()).keySet()));
    for (String name : givenParameters()) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            "no selected benchmark has the parameter '" + name + "'; they have " + known);
      }
    }
  }

  /** JMH's options answer for one parameter at a time, and cannot list them. */
  private List<String> givenParameters() {
    return IntStream.range(1, arguments.size())
        .filter(i -> arguments.get(i - 1).equals("-p"))
        .mapToObj(i -> arguments.get(i).split("=", 2)[0])
        .toList();
  }

  private static Set<BenchmarkListEntry> select(List<String> includes, List<String> excludes) {
    try {
      return BenchmarkList.defaultList()
          .find(
              OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT),
              includes,
              excludes);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          "'" + e.getPattern() + "' is not a regular expression: " + e.getDescription(), e);
    }
  }

  /** JMH cannot set the environment of its forks, and RocksDB's needs jemalloc preloaded. */
  private int runInOwnJvm() throws IOException {
    ScratchFolder folder = new ScratchFolder();
    List<String> jvmOptions = new ArrayList<>();
    jvmOptions.add("--sun-misc-unsafe-memory-access=allow"); // For JMH itself.
    jvmOptions.add("-D" + ScratchFolder.PARENT_PROPERTY + "=" + folder.path());
    jvmOptions.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    ProcessBuilder builder = JavaProcess.builder(jvmOptions, JmhHost.class, arguments).inheritIO();
    builder.environment().putAll(Jemalloc.environment());
    Process host = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(host, folder)));
    return host.onExit().join().exitValue();
  }

  /** However the command ends, it leaves no process and no file behind. */
  private static void cleanUp(Process host, ScratchFolder folder) {
    List<ProcessHandle> running =
        Stream.concat(Stream.of(host.toHandle()), host.descendants()).toList();
    running.forEach(ProcessHandle::destroy);
    running.forEach(process -> process.onExit().join());
    folder.close();
  }
}
