package dev.varve.cli;

import static java.util.Objects.requireNonNull;

import dev.varve.Store;
import dev.varve.cli.bulk.Staging;
import dev.varve.cli.text.LdbReader;
import dev.varve.cli.text.Row;
import dev.varve.cli.text.RowReader;
import dev.varve.cli.text.RowSource;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "load",
    description = {
      "Loads delimited text, or a dump of ldb: every row, or after a bad line none.",
      "It creates the store and the keyspace if need be. In delimited text, the key is the key"
          + " columns joined by a tab, and the value the others joined by a tab."
    },
    footer = {
      "%nExamples:",
      "  varve load data people.csv --key-columns email",
      "  bzcat Unihan_*.txt.bz2 | varve load data --key-columns 1,2 --comment '#'",
      "  ldb --db=rocks dump --hex | varve load data --format ldb --hex"
    })
final class LoadCommand implements Callable<Integer> {
  private static final Path STANDARD_INPUT = Path.of("-");

  private enum Format {
    DELIMITED,
    LDB
  }

  @Spec private @Nullable CommandSpec command;

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  @Option(
      names = "--format",
      paramLabel = "delimited|ldb",
      description = "The kind of text (default: delimited).")
  private Format format = Format.DELIMITED;

  @Mixin private Notation notation = new Notation();
  @Mixin private DelimitedOptions delimited = new DelimitedOptions();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Parameters(
      index = "1..*",
      paramLabel = "FILE",
      description = "The text. With none, or with -, standard input.")
  private List<Path> files = List.of(STANDARD_INPUT);

  /** Values join their columns by place, so all files must have the same. */
  private List<String> header = List.of();

  @Override
  public Integer call() throws IOException {
    checkArguments();
    long rows;
    try (Staging staging = new Staging(directory.path(), directory.options())) {
      // Changes no file, but fails now if the store is in use, and keeps writers out meanwhile.
      try (Store _ = staging.isForNewStore() ? null : directory.openReadOnly();
          Progress progress = new Progress()) {
        Staging.Rows staged = staging.keyspace(keyspace.nameToCreate());
        for (Path file : files) {
          read(file, staged, progress);
        }
        staged.finish();
        rows = progress.rows();
      }
      staging.commit();
    }
    json.report(new Fields().with("rows", rows), "loaded " + Messages.count(rows, "row"));
    return ExitCode.OK;
  }

  private void checkArguments() {
    PathChecks.requireRoomForFolder(directory.path());
    for (Path file : files) {
      if (!file.equals(STANDARD_INPUT)) {
        PathChecks.requireReadableFile(file);
      }
    }
    UsageException.require(format == Format.LDB || !notation.isHex(), "--hex needs --format ldb");
    CommandSpec spec = requireNonNull(command);
    for (OptionSpec option : requireNonNull(spec.mixins().get("delimited")).options()) {
      UsageException.require(
          format == Format.DELIMITED
              || !spec.commandLine().getParseResult().hasMatchedOption(option.longestName()),
          option.longestName() + " does not apply to --format ldb");
    }
  }

  private void read(Path file, Staging.Rows staged, Progress progress) throws IOException {
    boolean isPiped = file.equals(STANDARD_INPUT);
    String name = isPiped ? "standard input" : file.toString();
    try (InputStream input =
        isPiped ? CloseShieldInputStream.wrap(System.in) : Files.newInputStream(file)) {
      RowSource rows =
          format == Format.LDB
              ? new LdbReader(input, name, notation.isHex(), Messages::warn)
              : new RowReader(
                  input, name, delimited.dialect(), delimited.keyColumns(), Messages::warn);
      for (Row row = rows.next(); row != null; row = rows.next()) {
        staged.put(row.key(), row.value());
        progress.add(row.key(), row.value());
      }
      if (rows instanceof RowReader table && !table.names().isEmpty()) {
        header = header.isEmpty() ? table.names() : header;
        UsageException.require(
            header.equals(table.names()),
            "%s has the columns %s, but an earlier file %s; load them apart"
                .formatted(name, table.names(), header));
      }
    }
  }
}
