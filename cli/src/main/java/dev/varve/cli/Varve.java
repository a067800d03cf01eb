package dev.varve.cli;

import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point. */
@Command(
    name = "varve",
    description = "Reads and writes Varve stores, and measures Varve beside RocksDB.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Varve.Version.class,
    sortOptions = false,
    usageHelpWidth = 100,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Success",
      "1:The key is absent, no layout fits, or a step regressed",
      "2:Bad arguments or input",
      "3:The store is damaged",
      "4:Any other failure, such as a locked store or a full disk"
    })
public final class Varve {
  private static final List<Class<?>> COMMANDS =
      List.of(
          BenchCommand.class,
          JmhCommand.class,
          CompareCommand.class,
          PlanCommand.class,
          PutCommand.class,
          GetCommand.class,
          ScanCommand.class,
          LoadCommand.class,
          StatsCommand.class,
          VerifyCommand.class);

  private Varve() {}

  public static void main(String[] arguments) {
    // The engine's warnings take one line too.
    System.setProperty("java.util.logging.SimpleFormatter.format", "varve: %5$s%n");
    CommandLine commandLine = new CommandLine(new Varve());
    commandsFor(arguments).forEach(commandLine::addSubcommand);
    commandLine
        .setExpandAtFiles(false) // A key may start with @.
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((failure, _) -> Failures.report(failure))
        .setExecutionExceptionHandler((failure, _, _) -> Failures.report(failure));
    int exitCode;
    try {
      exitCode = commandLine.execute(arguments);
    } catch (OutOfMemoryError | LinkageError e) {
      exitCode = Failures.report(e);
    }
    System.exit(exitCode);
  }

  /** The command that is named, or else all: reading their options takes longer than most run. */
  private static List<Class<?>> commandsFor(String[] arguments) {
    String name = arguments.length == 0 ? "" : arguments[0];
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(it -> it.getAnnotation(Command.class).name().equals(name))
            .toList();
    return named.isEmpty() ? COMMANDS : named;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Varve.class.getPackage().getImplementationVersion();
      return new String[] {"varve " + Objects.requireNonNullElse(version, "unpackaged")};
    }
  }
}
