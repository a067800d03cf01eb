package dev.varve.cli.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The newest {@code OPTIONS} file of a RocksDB database, as text. RocksDB's own reader silently
 * drops the comparators and merge operators that it does not know, and those matter most.
 */
final class RocksDbOptionsFile {
  private static final Pattern NAME = Pattern.compile("OPTIONS-(\\d+)");
  private static final Pattern FAMILY = Pattern.compile("\\[CFOptions \"(.*)\"]");
  private static final Pattern ID = Pattern.compile("(?:^\\{?|;)id=([^;}]*)");

  private final Map<String, String> database = new HashMap<>();
  private final Map<String, Map<String, String>> families = new HashMap<>();

  /** A database without such a file has no options. */
  RocksDbOptionsFile(Path folder) throws IOException {
    Optional<Path> newest;
    try (Stream<Path> files = Files.list(folder)) {
      newest =
          files
              .filter(it -> numberOf(it) >= 0)
              .max(Comparator.comparingLong(RocksDbOptionsFile::numberOf));
    }
    Map<String, String> section = new HashMap<>();
    String text = newest.isEmpty() ? "" : new String(Files.readAllBytes(newest.get()), UTF_8);
    for (String line : text.lines().map(String::strip).toList()) {
      Matcher family = FAMILY.matcher(line);
      int equals = line.indexOf('=');
      if (family.matches()) {
        section = families.computeIfAbsent(unescape(family.group(1)), _ -> new HashMap<>());
      } else if (line.startsWith("[")) {
        section =
            line.equals("[DBOptions]") || line.equals("[Version]") ? database : new HashMap<>();
      } else if (equals > 0 && !line.endsWith("=nullptr") && equals < line.length() - 1) {
        section.put(line.substring(0, equals), unescape(line.substring(equals + 1)));
      }
    }
  }

  Optional<String> ofDatabase(String option) {
    return Optional.ofNullable(database.get(option));
  }

  Optional<String> ofFamily(String family, String option) {
    return Optional.ofNullable(families.getOrDefault(family, Map.of()).get(option));
  }

  /** The name in a value such as {@code {id=StringAppendOperator;delimiter=,;}}. */
  static String idOf(String value) {
    Matcher id = ID.matcher(value);
    return id.find() ? id.group(1) : value;
  }

  private static String unescape(String text) {
    return Pattern.compile("\\\\(.)")
        .matcher(text)
        .replaceAll(escape ->
            switch (escape.group(1)) {
              case "n" -> "\n";
              case "r" -> "\r";
              default -> "$1";
            });
  }

  private static long numberOf(Path file) {
    Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
    return name.matches() ? Long.parseLong(name.group(1)) : -1;
  }
}
