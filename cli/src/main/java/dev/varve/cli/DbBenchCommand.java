package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.bench.dbbench.DbBench;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

/** Has no options of picocli's, because db_bench's flags follow other rules. */
@Command(
    name = DbBenchCommand.NAME,
    description = "Stands in for RocksDB's db_bench, with its flags and its output.",
    footer = {"%nExample:", "  varve db_bench --benchmarks=fillseq,readrandom --db=scratch"})
final class DbBenchCommand {
  static final String NAME = "db_bench";

  /** Every command has these, but db_bench knows only their long forms. */
  private static final Map<String, String> SHORT_FLAGS = Map.of("-h", "--help", "-V", "--version");

  private DbBenchCommand() {}

  /** Any failure exits with 1, as in db_bench. */
  static int run(List<String> arguments) {
    try {
      PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
      List<String> flags = arguments.stream().map(it -> SHORT_FLAGS.getOrDefault(it, it)).toList();
      DbBench bench = new DbBench(flags, Varve.Version.number(), out, Messages::say);
      return bench.run(Varve.class, NAME);
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      return Failures.report(e) == ExitCode.PIPE_CLOSED ? ExitCode.PIPE_CLOSED : 1;
    }
  }
}
