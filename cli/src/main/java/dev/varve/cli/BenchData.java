package dev.varve.cli;

import static dev.varve.cli.UsageException.require;
import static dev.varve.cli.UsageException.requireBetween;
import static dev.varve.cli.text.Row.MAX_KEY_BYTES;
import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.suite.Defaults;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.KeyChoice;
import dev.varve.bench.workload.KeyList;
import dev.varve.bench.workload.KeyShape;
import dev.varve.cli.text.KeyLines;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code bench} that describe the rows. */
final class BenchData {
  private static final int MAX_VALUE_BYTES = 1 << 20;

  @Option(
      names = "--keys",
      paramLabel = "COUNT",
      converter = Units.Count.class,
      description = "Rows in each store, such as 2M.")
  private @Nullable Long keys;

  @Option(
      names = "--keys-from",
      paramLabel = "FILE",
      description =
          "Use the first distinct keys of this UTF-8 or UTF-16 file, one per line, up to"
              + " --keys of them. They are held on the heap, so for more than about 10M add"
              + " --jvm-option=-Xmx4g, and -Xmx4g to JAVA_OPTS.")
  private @Nullable Path keysFrom;

  @Option(
      names = "--key-shape",
      paramLabel = "SHAPE",
      description =
          "integer (the default): big-endian numbers, as in db_bench. hashed:"
              + " random-looking bytes. text: paths that differ only in their last digits.")
  private @Nullable KeyShape keyShape;

  @Option(
      names = "--key-choice",
      paramLabel = "CHOICE",
      description =
          "uniform (the default). zipfian: with YCSB's skew of 0.99. hot-set: nine"
              + " requests in ten go to one row in a hundred.")
  private KeyChoice keyChoice = KeyChoice.UNIFORM;

  @Option(
      names = "--key-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      description = "Bytes per key, at least 8 (default: 20). For text, at least 20 (default: 56).")
  private @Nullable Long keyBytes;

  @Option(
      names = "--value-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      description = "Bytes per value, at least 8. Values compress to about half.")
  private @Nullable Long valueBytes;

  @Nullable String keysFrom() {
    return keysFrom == null ? null : keysFrom.toString();
  }

  @Nullable KeyList readKeys(Defaults defaults) throws IOException {
    if (keysFrom == null) {
      return null;
    }
    require(
        keyShape == null && keyBytes == null,
        "--keys-from leaves no room for --key-shape or --key-size");
    PathChecks.requireReadableFile(keysFrom);
    KeyList list = new KeyList(KeyLines.read(keysFrom, rows(defaults)).stream());
    require(list.size() > 0, keysFrom + " holds no keys");
    require(list.maxBytes() <= MAX_KEY_BYTES, keysFrom + " holds a key longer than 64 KiB");
    return list;
  }

  DataSpec resolve(Defaults defaults, @Nullable KeyList ownKeys) {
    long value = requireNonNullElse(valueBytes, (long) defaults.valueBytes());
    requireBetween("--value-size", value, Dataset.MIN_VALUE_BYTES, MAX_VALUE_BYTES);
    if (ownKeys != null) {
      return new DataSpec(ownKeys.size(), ownKeys.meanBytes(), (int) value, null, keyChoice);
    }
    KeyShape shape = requireNonNullElse(keyShape, KeyShape.INTEGER);
    long key = requireNonNullElse(keyBytes, (long) shape.usualBytes());
    requireBetween("--key-size", key, shape.minBytes(), MAX_KEY_BYTES);
    return new DataSpec(rows(defaults), (int) key, (int) value, shape, keyChoice);
  }

  private long rows(Defaults defaults) {
    long rows = requireNonNullElse(keys, defaults.keys());
    require(rows >= 1, "--keys must be at least 1");
    return rows;
  }
}
