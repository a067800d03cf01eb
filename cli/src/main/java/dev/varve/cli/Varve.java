package dev.varve.cli;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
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
    footer = {
      "%nExamples:",
      "  varve put data ada 1815",
      "  varve backup take data /mnt/backups",
      "  varve import rocksdb /var/lib/app/rocks data",
      "  varve bench --quick"
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Success",
      "1:The key is absent, no layout fits, or a step regressed",
      "2:Bad arguments or input",
      "3:The store or file is damaged",
      "4:Any other failure, such as a locked store or a full disk",
      "141:The reader closed the pipe"
    })
public final class Varve {
  /** They need the lab's jars or RocksDB, which the small archive lacks. */
  private static final List<Class<?>> OF_THE_LAB =
      List.of(
          ImportCommand.class,
          BenchCommand.class,
          DbBenchCommand.class,
          JmhCommand.class,
          CompareCommand.class,
          PlanCommand.class);

  private static final boolean HAS_LAB =
      Varve.class.getResource("/dev/varve/bench/BenchException.class") != null;

  static final List<Class<?>> COMMANDS =
      Stream.<Class<?>>of(
              GetCommand.class,
              PutCommand.class,
              DeleteCommand.class,
              DeleteRangeCommand.class,
              ScanCommand.class,
              TailCommand.class,
              LoadCommand.class,
              DumpCommand.class,
              ImportCommand.class,
              KeyspacesCommand.class,
              StatsCommand.class,
              CompactCommand.class,
              CheckpointCommand.class,
              BackupCommand.class,
              VerifyCommand.class,
              InspectCommand.class,
              SalvageCommand.class,
              BenchCommand.class,
              DbBenchCommand.class,
              JmhCommand.class,
              CompareCommand.class,
              PlanCommand.class,
              CompletionCommand.class)
          .filter(command -> HAS_LAB || !OF_THE_LAB.contains(command))
          .toList();

  private Varve() {}

  public static void main(String[] arguments) {
    // The engine's warnings take one line too.
    System.setProperty("java.util.logging.SimpleFormatter.format", "varve: %5$s%n");
    if (!HAS_LAB && !named(OF_THE_LAB, arguments).isEmpty()) {
      Messages.fail(
          "this small archive lacks '"
              + arguments[0]
              + "'. It is in the full distribution, varve.tar.gz, which './build -Dquick -Ddistribution.format=tar.gz package' makes in a checkout of Varve");
      System.exit(ExitCode.FAILED);
    } else if (arguments.length > 0 && arguments[0].equals(DbBenchCommand.NAME)) {
      System.exit(DbBenchCommand.run(List.of(arguments).subList(1, arguments.length)));
    }
    System.exit(run(commandsFor(arguments), arguments));
  }

  static int run(List<Class<?>> commands, String... arguments) {
    try {
      return commandLine(commands).execute(arguments);
    } catch (Error e) {
      return Failures.report(e); // The JVM would exit with 1, which means an absent key.
    }
  }

  static CommandLine commandLine(List<Class<?>> commands) {
    CommandLine commandLine = new CommandLine(new Varve());
    commands.forEach(commandLine::addSubcommand);
    return commandLine
        .setExpandAtFiles(false) // A key may start with @.
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((failure, _) -> Failures.report(failure))
        .setExecutionExceptionHandler((failure, _, _) -> Failures.report(failure));
  }

  /** The command that is named, or else all: reading their options takes longer than most run. */
  private static List<Class<?>> commandsFor(String[] arguments) {
    List<Class<?>> named = named(COMMANDS, arguments);
    return named.isEmpty() ? COMMANDS : named;
  }

  private static List<Class<?>> named(List<Class<?>> commands, String[] arguments) {
    String name = arguments.length == 0 ? "" : arguments[0];
    return commands.stream()
        .filter(it -> it.getAnnotation(Command.class).name().equals(name))
        .toList();
  }

  static final class Version implements IVersionProvider {
    static String number() {
      String version = Varve.class.getPackage().getImplementationVersion();
      return Objects.requireNonNullElse(version, "unpackaged");
    }

    @Override
    public String[] getVersion() {
      return new String[] {"varve " + number()};
    }
  }
}
