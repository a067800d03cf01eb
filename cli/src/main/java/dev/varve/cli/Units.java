package dev.varve.cli;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads and writes numbers with a unit, such as {@code 64MiB}. Units may be in any letter case. */
final class Units {
  private static final Pattern QUANTITY = Pattern.compile("(\\d+(?:\\.\\d+)?) ?([a-z]*)");

  private static final List<String> BINARY_UNITS = List.of("KiB", "MiB", "GiB", "TiB");

  private Units() {}

  /** A size for a person, such as {@code 1.5 MiB}. */
  static String format(long bytes) {
    int power =
        Math.min((Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10, BINARY_UNITS.size());
    return power <= 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), BINARY_UNITS.get(power - 1));
  }

  static final class Bytes implements ITypeConverter<Long> {
    private static final Map<String, Double> UNITS =
        Map.of(
            "", 1.0, "b", 1.0, "kib", 0x1p10, "mib", 0x1p20, "gib", 0x1p30, "kb", 1e3, "mb", 1e6,
            "gb", 1e9, "tib", 0x1p40, "tb", 1e12);

    @Override
    public Long convert(String text) {
      return Math.round(parse(text, UNITS, "a size like 400, 64MiB or 2GiB").doubleValue());
    }
  }

  static final class Count implements ITypeConverter<Long> {
    private static final Map<String, Double> UNITS = Map.of("", 1.0, "k", 1e3, "m", 1e6, "g", 1e9);

    @Override
    public Long convert(String text) {
      BigDecimal count = parse(text, UNITS, "a count like 5000, 100k or 2M");
      if (count.stripTrailingZeros().scale() > 0) {
        throw new TypeConversionException("'" + text + "' is not a whole number");
      }
      return Math.round(count.doubleValue());
    }
  }

  static final class Seconds implements ITypeConverter<Double> {
    private static final Map<String, Double> UNITS =
        Map.of("", 1.0, "ms", 1e-3, "s", 1.0, "m", 60.0, "h", 3600.0);

    @Override
    public Double convert(String text) {
      return parse(text, UNITS, "a time like 500ms, 10s or 2m").doubleValue();
    }
  }

  private static BigDecimal parse(String text, Map<String, Double> units, String expected) {
    Matcher quantity = QUANTITY.matcher(text.toLowerCase(Locale.ROOT));
    Double unit = quantity.matches() ? units.get(quantity.group(2)) : null;
    if (unit == null) {
      throw new TypeConversionException("'" + text + "' is not " + expected);
    }
    return new BigDecimal(quantity.group(1)).multiply(BigDecimal.valueOf(unit));
  }
}
