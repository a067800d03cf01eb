package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.tools.FileTools;
import dev.varve.internal.tools.Item;
import dev.varve.options.Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "inspect",
    description = {
      "Describes one table, blob file, log or manifest, and names any damage in it.",
      "It needs no other file and takes no lock. With --json it prints an object a line."
    },
    footer = {
      """
      %nIt prints one item a line, as a type and name=value pairs, and exits with 3 if any is \
      damage.
        Table      Its summary, each range-delete, and its frames added up by type
        Blob file  Its frames
        Log        Each record, and a torn-tail
        Manifest   Each edit and its changes, and each plain-name and mark

      With --rows, a table shows every version of every key. An ingested table's sequence numbers \
      are 0. A file alone cannot show that it was cut short between two records, but 'varve \
      verify' can.\
      """,
      "%nExamples:",
      "  varve inspect data/varve.manifest",
      "  varve inspect data/000042.table --rows"
    })
final class InspectCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "FILE", description = "The file.")
  private Path file = Path.of("");

  @Option(names = "--rows", description = "Also print every row of a table or log.")
  private boolean withRows;

  @Mixin private Notation notation = new Notation();
  @Mixin private JsonOption json = new JsonOption();

  private long damagedPlaces;

  @Override
  public Integer call() throws IOException {
    UsageException.require(
        !Files.isDirectory(file), file + " is a folder; name a file in it, or use 'varve stats'");
    PathChecks.requireReadableFile(file);
    try (StandardOutput output = new StandardOutput()) {
      new FileTools(Options.defaults().budget())
          .inspect(file, withRows, item -> print(item, output));
    }
    if (damagedPlaces > 0) {
      Messages.fail(file + " is damaged in " + Messages.count(damagedPlaces, "place"));
    }
    return damagedPlaces > 0 ? ExitCode.DAMAGED : ExitCode.OK;
  }

  private void print(Item item, StandardOutput output) {
    damagedPlaces += item.type().equals(Item.DAMAGE) ? 1 : 0;
    try {
      if (json.isOn) {
        output.json(toJson(item));
      } else {
        output.text(toText(item));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Fields toJson(Item item) {
    Fields fields = new Fields().with("type", item.type());
    item.fields()
        .forEach((name, value) ->
            fields.with(name, value instanceof byte[] bytes ? notation.toJson(bytes) : value));
    return fields;
  }

  private String toText(Item item) {
    StringJoiner line = new StringJoiner(" ").add(item.type());
    item.fields().forEach((name, value) -> line.add(name + "=" + toText(value)));
    return line.toString();
  }

  private String toText(Object value) {
    return switch (value) {
      case byte[] bytes -> notation.quote(bytes);
      case String text when !text.matches("[\\w.:-]+") ->
          new Notation().quote(text.getBytes(UTF_8));
      default -> value.toString();
    };
  }
}
