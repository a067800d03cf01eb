package dev.varve.cli.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The newest {@code OPTIONS} file of a database. RocksDB's own reader silently drops the
 * comparators and merge operators that it does not know, and trims delimiters. Each character of a
 * value stands for one byte, since a delimiter need not be text.
 */
final class OptionsFile {
  private static final Pattern FAMILY =
      Pattern.compile("\\[(CFOptions|TableOptions)\\S* \"(.*)\"]", Pattern.DOTALL);

  /** An object's own name comes first or last, and those of its parts between. */
  private static final Pattern ID = Pattern.compile("^\\{?id=([^;}]*)|;id=([^;}]*);?}?$");

  private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

  private final Map<String, String> database = new HashMap<>();
  private final Map<String, Map<String, String>> families = new HashMap<>();
  private final Map<String, Map<String, String>> tables = new HashMap<>();

  private boolean namedATtlFilter;

  /** A database without such a file has no options. */
  OptionsFile(Path folder) throws IOException {
    SortedMap<Long, Path> files = NumberedFiles.in(folder, "OPTIONS-(\\d+)");
    String text = files.isEmpty() ? "" : Files.readString(files.lastEntry().getValue(), ISO_8859_1);
    for (Path file : files.values()) {
      namedATtlFilter |= Files.readString(file, ISO_8859_1).contains("TtlCompactionFilter");
    }
    Map<String, String> section = new HashMap<>();
    for (String line : text.lines().map(String::strip).toList()) {
      Matcher family = FAMILY.matcher(line);
      String[] option = line.split("=", 2);
      if (family.matches()) {
        section = new HashMap<>();
        (family.group(1).equals("CFOptions") ? families : tables)
            .put(asText(unescape(family.group(2))), section);
      } else if (line.startsWith("[")) {
        section =
            line.equals("[DBOptions]") || line.equals("[Version]") ? database : new HashMap<>();
      } else if (option.length == 2 && !option[1].equals("nullptr") && !option[1].isEmpty()) {
        section.put(option[0], unescape(option[1]));
      }
    }
  }

  Optional<String> ofDatabase(String option) {
    return Optional.ofNullable(database.get(option)).map(OptionsFile::asText);
  }

  /**
   * Whether this file or an earlier one is of a {@code TtlDB}, which a plain open does not record.
   */
  boolean namedATtlFilter() {
    return namedATtlFilter;
  }

  boolean isOn(String option) {
    return "true".equals(database.get(option));
  }

  /** Empty if the file does not describe the family. */
  Map<String, String> ofFamily(String family) {
    return families.getOrDefault(family, Map.of());
  }

  Map<String, String> ofTables(String family) {
    return tables.getOrDefault(family, Map.of());
  }

  /** The name in a value such as {@code {id=StringAppendOperator;delimiter=,;}}. */
  static String idOf(String value) {
    Matcher id = ID.matcher(value);
    return !id.find() ? value : id.group(id.start(1) >= 0 ? 1 : 2);
  }

  private static String asText(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }

  private static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(escape ->
            switch (escape.group(1)) {
              case "n" -> "\n";
              case "r" -> "\r";
              default -> "$1";
            });
  }
}
