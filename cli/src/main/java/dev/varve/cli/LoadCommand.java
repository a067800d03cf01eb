package dev.varve.cli;

import static dev.varve.cli.UsageException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.cli.text.BadTextException;
import dev.varve.cli.text.Dialect;
import dev.varve.cli.text.Dialect.Quotes;
import dev.varve.cli.text.RowReader;
import dev.varve.cli.text.RowReader.Row;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "load",
    description = {
      "Loads delimited text, and creates the store and the keyspace if need be.",
      "The key is the key columns joined by a tab, and the value the others joined by a tab."
    },
    footer = {
      "%nExamples:",
      "  varve load data people.csv --header",
      "  bzcat Unihan_*.txt.bz2 | varve load data - --key-columns 1,2 --comment '#'"
    })
final class LoadCommand implements Callable<Integer> {
  private static final Path STANDARD_INPUT = Path.of("-");
  private static final long BATCH_BYTES = 1 << 20;

  @Mixin private StoreArgument directory = new StoreArgument();
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  @Parameters(index = "1", paramLabel = "FILE", description = "The text, or - for standard input.")
  private Path file = STANDARD_INPUT;

  @Option(
      names = "--key-columns",
      paramLabel = "N",
      split = ",",
      description = "The key's columns in order, counted from 1 (default: 1).")
  private List<Integer> keyColumns = List.of(1);

  @Option(names = "--header", description = "The first row holds names, and is not loaded.")
  private boolean header;

  @Option(
      names = "--skip",
      paramLabel = "N",
      description = "Skip the first N lines, such as titles.")
  private int skippedLines;

  @Option(names = "--comment", paramLabel = "CHAR", description = "Skip lines that start with it.")
  private @Nullable Character comment;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "A character, or 'tab' (default: the first row's tab, comma or semicolon).")
  private @Nullable String delimiter;

  @Option(
      names = "--quotes",
      paramLabel = "csv|literal",
      description =
          "Whether \" encloses a field or is data (default: literal with tabs, else csv).")
  private @Nullable Quotes quotes;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of text with no byte-order mark (default: UTF-8).")
  private Charset encoding = UTF_8;

  @Override
  public Integer call() throws IOException {
    require(!keyColumns.isEmpty(), "--key-columns names no column");
    require(keyColumns.stream().allMatch(column -> column >= 1), "--key-columns count from 1");
    require(
        keyColumns.stream().distinct().count() == keyColumns.size(), "--key-columns repeats one");
    require(skippedLines >= 0, "--skip must not be negative");
    Dialect dialect =
        new Dialect(encoding, delimiterCharacter(), quotes, comment, skippedLines, header);

    if (!file.equals(STANDARD_INPUT) && Files.isRegularFile(file)) {
      // A file can be read twice, so a bad line is found before the store is touched.
      try (InputStream input = open()) {
        RowReader rows = new RowReader(input, name(), dialect, keyColumns, _ -> {});
        while (rows.next() != null) {}
      }
    }
    try (InputStream input = open()) {
      Consumer<String> warnings = warning -> System.err.println("varve: warning: " + warning);
      RowReader rows = new RowReader(input, name(), dialect, keyColumns, warnings);
      try (Store store = directory.openOrCreate()) {
        long loaded = write(rows, store, keyspace.openOrCreate(store));
        store.flush();
        System.err.printf(Locale.ROOT, "loaded %d %s%n", loaded, loaded == 1 ? "row" : "rows");
      }
    }
    return ExitCode.OK;
  }

  private static long write(RowReader rows, Store store, Keyspace target) {
    Batch batch = new Batch();
    long loaded = 0;
    try {
      for (Row row = rows.next(); row != null; row = rows.next()) {
        batch.put(target, row.key(), row.value());
        loaded++;
        if (batch.sizeBytes() >= BATCH_BYTES) {
          store.write(batch);
          batch.clear();
        }
      }
    } catch (BadTextException e) {
      store.write(batch);
      throw new UsageException(e.getMessage() + " (rows loaded before it: " + loaded + ")");
    }
    store.write(batch);
    return loaded;
  }

  private InputStream open() throws IOException {
    if (file.equals(STANDARD_INPUT)) {
      return System.in;
    }
    require(Files.exists(file), file + ": no such file");
    require(!Files.isDirectory(file), file + " is a folder, not a file");
    require(Files.isReadable(file), file + ": permission denied");
    return Files.newInputStream(file);
  }

  private String name() {
    return file.equals(STANDARD_INPUT) ? "standard input" : file.toString();
  }

  private @Nullable Character delimiterCharacter() {
    if (delimiter == null) {
      return null;
    }
    String character = delimiter.equals("tab") || delimiter.equals("\\t") ? "\t" : delimiter;
    require(character.length() == 1, "--delimiter must be one character, or 'tab'");
    return character.charAt(0);
  }
}
