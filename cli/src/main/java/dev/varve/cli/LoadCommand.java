package dev.varve.cli;

import static java.util.Objects.requireNonNull;

import dev.varve.Batch;
import dev.varve.Store;
import dev.varve.cli.bulk.KeyJournal;
import dev.varve.cli.bulk.Staging;
import dev.varve.cli.text.LdbReader;
import dev.varve.cli.text.LdbReader.Spelling;
import dev.varve.cli.text.Row;
import dev.varve.cli.text.RowReader;
import dev.varve.cli.text.RowSource;
import dev.varve.internal.tools.FileTools;
import dev.varve.options.KeyspaceOptions;
import dev.varve.typed.internal.MapRecord;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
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
      "Loads delimited text, or a dump: every row, or after a bad line none.",
      "It creates the store and the keyspace if need be. In delimited text, the key is the key"
          + " columns joined by a tab, and the value the others joined by a tab. Of two rows"
          + " with one key the later wins.",
      "To copy a RocksDB database, use 'varve import': 'ldb dump' may stop at damage and still"
          + " succeed."
    },
    footer = {
      """
      %nThe rows are sorted into tables under DIR/varve.staging-* and then added in one step. \
      That needs free space for the compressed rows, up to three times if they are unsorted, and \
      once more for their keys. If a load is killed, the next one removes its folder. Input of \
      any size loads in a heap of 128 MiB, as long as no row exceeds a few MiB. With --json it \
      prints rows, and also replaced and expired unless they are 0.

      In delimited text, blank rows are skipped, and so are empty columns that pad every row. \
      UTF-16 is known by its byte-order mark, and lines may end in any way. With a header, every \
      file must start with the same one. Files may also be joined, as by cat: their byte-order \
      marks, sep= lines and repeated headers are left out. Column names match in any letter case. \
      A typed map takes its key and its value from one column each, in the form that put takes.

      It stops and asks for an option if the text can be read in two ways:
        --delimiter  The first row has no tab, and both commas and semicolons or neither.
        --quotes     It has tabs, and only such quotes as a spreadsheet puts around fields.
        --spaces     Most delimiters of its first 100 rows are followed by a space.
        --skip       The key goes by number, and the header leaves a filled column unnamed.

      It refuses input with neither a row nor a header. It refuses a line that has:
        - another count of columns than the first row, bad quoting, or over 8 million characters;
        - a NUL, or bytes that are not valid in the encoding;
        - a key that is blank, holds a byte-order mark or exceeds 64 KiB;
        - a tab inside one of several key columns, or of several value columns;
        - the header of a joined file with mostly the same names, or with --skip of any joined \
      file.
      A header that could as well be a row is loaded, with a warning.

      A dump must end with its right count of rows. Dumps may be joined. A row that has expired \
      by the time of the load removes the store's row with its key. Only a hexadecimal dump may \
      have its line ends converted to CRLF. Take the dumps of ldb with --hex, since it escapes \
      nothing.\
      """,
      "%nExamples:",
      "  varve load data people.csv --key-columns email",
      "  bzcat Unihan_*.txt.bz2 | varve load data --key-columns 1,2 --comment '#'",
      "  varve dump data --hex | varve load copy --format ldb --hex"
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

  @Option(names = "--no-hex", description = "The dump is plain, although it looks hexadecimal.")
  private boolean isPlain;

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

  private final List<String> emptyInputs = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    checkArguments();
    Staging.Rows staged;
    long replaced;
    KeyJournal.Place firstRepeat;
    RowForm form;
    try (Staging staging = new Staging(directory.path(), directory.options())) {
      // Changes no file, but fails now if the store is in use, and keeps writers out meanwhile.
      try (Store store = staging.isForNewStore() ? null : directory.openReadOnly();
          Closeable _ =
              store == null
                  ? null
                  : new FileTools(directory.options().budget()).excludeWriters(directory.path());
          Progress progress = new Progress()) {
        String name = keyspace.nameToCreate();
        boolean exists = store != null && store.keyspaceNames().contains(name);
        form = RowForm.of(store == null ? null : MapRecord.find(store, name), notation);
        staged =
            staging.keyspace(
                name,
                timeOf(store),
                exists
                    ? requireNonNull(store).keyspace(name).options()
                    : KeyspaceOptions.defaults());
        try (KeyJournal keys = new KeyJournal(staging)) {
          for (int number = 0; number < files.size(); number++) {
            read(number, form, staged, keys, progress);
          }
          // An export that fails leaves just this, and a pipe hides its exit code.
          UsageException.require(
              emptyInputs.size() < files.size(),
              "found no rows and no header in " + String.join(", ", emptyInputs));
          staged.finish();
          replaced = progress.rows() - staged.live() - staged.expired();
          firstRepeat = replaced > 0 ? keys.firstRepeat() : null;
        }
      }
      staging.commit(store -> form.write(store, new Batch()));
    }
    report(form, staged, replaced, firstRepeat);
    return ExitCode.OK;
  }

  private static Instant timeOf(@Nullable Store store) {
    return store == null ? Instant.now() : store.stats().timeStoppedAt().orElseGet(Instant::now);
  }

  private void report(
      RowForm form, Staging.Rows staged, long replaced, KeyJournal.@Nullable Place firstRepeat)
      throws IOException {
    Fields counts = new Fields().with("rows", staged.live());
    emptyInputs.forEach(name -> Messages.warn("found no rows in " + name));
    if (firstRepeat != null) {
      counts.with("replaced", replaced);
      Messages.warn(
          "%s, line %d: the key %s is repeated; in all, later rows replaced %s"
              .formatted(
                  nameOf(files.get(firstRepeat.input())),
                  firstRepeat.line(),
                  form.keys() instanceof TypedForm typed
                      ? typed.quote(firstRepeat.key())
                      : notation.abbreviate(firstRepeat.key()),
                  Messages.count(replaced, "row")));
    }
    if (staged.expired() > 0) {
      counts.with("expired", staged.expired());
      Messages.warn(Messages.count(staged.expired(), "row") + " had expired");
    }
    json.report(counts, "loaded " + Messages.count(staged.live(), "row"));
  }

  private void checkArguments() {
    PathChecks.requireRoomForFolder(directory.path());
    for (Path file : files) {
      if (!file.equals(STANDARD_INPUT)) {
        PathChecks.requireReadableFile(file);
      }
    }
    UsageException.require(format == Format.LDB || !notation.isHex(), "--hex needs --format ldb");
    UsageException.require(format == Format.LDB || !isPlain, "--no-hex needs --format ldb");
    UsageException.require(!notation.isHex() || !isPlain, "give --hex or --no-hex, not both");
    CommandSpec spec = requireNonNull(command);
    for (OptionSpec option : requireNonNull(spec.mixins().get("delimited")).options()) {
      UsageException.require(
          format == Format.DELIMITED
              || !spec.commandLine().getParseResult().hasMatchedOption(option.longestName()),
          option.longestName() + " does not apply to --format ldb");
    }
  }

  private void read(
      int number, RowForm form, Staging.Rows staged, KeyJournal keys, Progress progress)
      throws IOException {
    Path file = files.get(number);
    boolean isPiped = file.equals(STANDARD_INPUT);
    String name = nameOf(file);
    try (InputStream input =
        isPiped ? CloseShieldInputStream.wrap(System.in) : Files.newInputStream(file)) {
      RowSource rows =
          format == Format.LDB
              ? new LdbReader(input, name, spelling())
              : new RowReader(
                  input, name, delimited.dialect(), delimited.keyColumns(), Messages::warn);
      for (Row row = rows.next(); row != null; row = rows.next()) {
        byte[] key;
        byte[] value;
        try {
          key = form.keys().ofCell("the key", row.key());
          value = form.values().ofCell("the value", row.value());
          form.checkWritable(key, value);
        } catch (UsageException e) {
          throw new UsageException("%s, line %d: %s".formatted(name, row.line(), e.getMessage()));
        }
        keys.add(key, number, row.line());
        staged.put(key, value, row.expiresAt());
        progress.add(row.key(), row.value());
      }
      if (rows instanceof RowReader table && table.hasFoundNothing()) {
        emptyInputs.add(name);
      } else if (rows instanceof RowReader table && !table.names().isEmpty()) {
        header = header.isEmpty() ? table.names() : header;
        UsageException.require(
            header.equals(table.names()),
            "%s has the columns %s, but an earlier file %s; load them apart"
                .formatted(name, table.names(), header));
      }
    }
  }

  private static String nameOf(Path file) {
    return file.equals(STANDARD_INPUT) ? "standard input" : file.toString();
  }

  private Spelling spelling() {
    return notation.isHex() ? Spelling.HEX : isPlain ? Spelling.PLAIN : Spelling.UNSAID;
  }
}
