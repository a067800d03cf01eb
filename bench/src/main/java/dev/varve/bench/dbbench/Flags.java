package dev.varve.bench.dbbench;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.BenchException;
import dev.varve.bench.Labels;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A command line, parsed by the rules of gflags. It records which flags the program has read, so
 * that the rest can be reported as having no effect.
 */
final class Flags {
  private enum Type {
    BOOLEAN,
    INTEGER,
    DECIMAL,
    TEXT
  }

  private static final Map<String, Type> TYPES = readTypes();
  private static final Pattern FLAG = Pattern.compile("--?([^=]+)(?:=(.*))?", Pattern.DOTALL);
  private static final Pattern INTEGER = Pattern.compile("([+-]?)(?:0[xX](\\p{XDigit}+)|(\\d+))");

  private final Map<String, Object> given = new LinkedHashMap<>();
  private final Set<String> used = new HashSet<>();

  /** Arguments that are no flags. gflags ignores them, which hides a mistake like "--sync 0". */
  private final List<String> strays = new ArrayList<>();

  /** Throws {@link BenchException} for an unknown flag or a bad value. */
  Flags(List<String> arguments) {
    Set<String> unknown = new LinkedHashSet<>();
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      Matcher flag = FLAG.matcher(argument);
      if (argument.equals("--")) {
        break;
      } else if (!flag.matches()) {
        strays.add(argument);
      } else if (!take(flag.group(1).replace('-', '_'), flag.group(2), rest)) {
        unknown.add(flag.group(1).replace('-', '_'));
      }
    }
    for (String name : text("undefok", "").replace('-', '_').split(",", -1)) {
      unknown.removeAll(List.of(name, "no" + name));
    }
    if (!unknown.isEmpty()) {
      throw new BenchException("unknown command line flag '" + String.join("', '", unknown) + "'");
    }
  }

  boolean has(String name) {
    return given.containsKey(name);
  }

  boolean isOn(String name, boolean usual) {
    return (Boolean) get(name, usual);
  }

  long integer(String name, long usual) {
    return (Long) get(name, usual);
  }

  long integer(String name, long usual, long min, long max) {
    long value = integer(name, usual);
    if (value < min || value > max) {
      throw new BenchException(
          "--%s must be from %d to %d, not %d".formatted(name, min, max, value));
    }
    return value;
  }

  double decimal(String name, double usual) {
    return (Double) get(name, usual);
  }

  String text(String name, String usual) {
    return (String) get(name, usual);
  }

  /** Marks a flag as unread again, so that it is reported as having no effect. */
  void disregard(String name) {
    used.remove(name);
  }

  /** The arguments that the program has not read. */
  List<String> unused() {
    Stream<String> flags = given.keySet().stream().filter(name -> !used.contains(name));
    return Stream.concat(flags.map(name -> "--" + name), strays.stream()).toList();
  }

  /** The value, whatever its type. */
  Object get(String name, Object usual) {
    used.add(name);
    return given.getOrDefault(name, usual);
  }

  /** Returns false if there is no such flag. */
  private boolean take(String name, @Nullable String value, Iterator<String> rest) {
    Type type = TYPES.get(name);
    if (type == null) {
      boolean negates = name.startsWith("no") && TYPES.get(name.substring(2)) == Type.BOOLEAN;
      if (negates) {
        given.put(name.substring(2), false);
      }
      return negates;
    }
    if (value == null && type != Type.BOOLEAN && !rest.hasNext()) {
      throw new BenchException("flag '--" + name + "' is missing its argument");
    }
    String text = value != null ? value : type == Type.BOOLEAN ? "1" : rest.next();
    try {
      given.put(name, parse(type, text));
    } catch (NumberFormatException e) {
      throw new BenchException(
          "illegal value '%s' specified for %s flag '%s'".formatted(text, Labels.of(type), name),
          e);
    }
    return true;
  }

  private static Object parse(Type type, String text) {
    return switch (type) {
      case BOOLEAN ->
          switch (text.toLowerCase(Locale.ROOT)) {
            case "1", "t", "true", "y", "yes" -> true;
            case "0", "f", "false", "n", "no" -> false;
            default -> throw new NumberFormatException();
          };
      case INTEGER -> parseInteger(text);
      case DECIMAL -> new BigDecimal(text).doubleValue();
      case TEXT -> text;
    };
  }

  /** A leading zero does not mean octal. Unsigned numbers beyond a long saturate. */
  private static long parseInteger(String text) {
    Matcher number = INTEGER.matcher(text);
    if (!number.matches()) {
      throw new NumberFormatException();
    }
    long unsigned =
        number.group(2) != null
            ? Long.parseUnsignedLong(number.group(2), 16)
            : Long.parseUnsignedLong(number.group(3));
    return (unsigned < 0 ? Long.MAX_VALUE : unsigned) * (number.group(1).equals("-") ? -1 : 1);
  }

  static Properties resource(String name) {
    Properties names = new Properties();
    try (InputStream file = requireNonNull(Flags.class.getResourceAsStream(name + ".properties"))) {
      names.load(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return names;
  }

  private static Map<String, Type> readTypes() {
    Properties names = resource("flags");
    Map<String, Type> types = new HashMap<>();
    for (Type type : Type.values()) {
      Pattern.compile("\\s+")
          .splitAsStream(names.getProperty(Labels.of(type)))
          .forEach(name -> types.put(name, type));
    }
    return types;
  }
}
