package dev.varve.bench.dbbench;

import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.engine.LsmEngine;
import dev.varve.bench.engine.Shape;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.bench.worker.Sample;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import org.HdrHistogram.Histogram;

/**
 * Prints what scripts parse, field for field as db_bench 7.8.3 does. A figure that is not known is
 * NA.
 *
 * <p>The times in the line {@code Sum} leave flushes out, while {@code Cumulative compaction}
 * includes what was flushed, as in RocksDB. Each pause of Varve's pacing counts as a stall.
 */
final class Lines {
  private static final double MB = 1 << 20;
  private static final double GB = 1 << 30;
  private static final String RULE = "-".repeat(48);

  /**
   * A store's work since it was opened.
   *
   * @param counts the engine's, and the CPU time of its threads
   */
  record Totals(
      double seconds,
      Counts counts,
      LsmEngine.Activity activity,
      Outcome requests,
      long blobFiles) {
    double of(Counter counter) {
      return requireNonNullElse(counts.get(counter), Double.NaN);
    }
  }

  private final PrintStream out;

  Lines(PrintStream out) {
    this.out = out;
  }

  void header(String engine, String version, Traffic traffic, String codec, double memoryBytes) {
    print("%-11s version %s", engine + ":", version);
    print(
        "Date:       %s",
        DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss yyyy", Locale.US)
            .format(ZonedDateTime.now(ZoneId.systemDefault())));
    print("Keys:       %d bytes each", traffic.keyBytes());
    print("Values:     %d bytes each", traffic.valueBytes());
    print("Entries:    %d", traffic.rows());
    print(
        "RawSize:    %.1f MB (estimated)",
        traffic.rows() / MB * (traffic.keyBytes() + traffic.valueBytes()));
    print("Compression: %s", codec);
    print("Memory:     %.1f MB for the cache and write buffers", memoryBytes / MB);
    print(RULE);
  }

  void result(String name, Sample sample, long bytes, String remark) {
    double seconds = sample.wallNanos() / 1e9;
    Histogram latencies = sample.latencies().histogram();
    // A request ends when the next starts, so their times add up to those of the threads.
    double threadMicros = latencies.getMean() * latencies.getTotalCount() / 1e3;
    print(
        "%-12s : %11.3f micros/op %d ops/sec %.3f seconds %d operations;%s%s",
        name,
        threadMicros / Math.max(1, sample.operations()),
        (long) sample.operationsPerSecond(),
        seconds,
        sample.operations(),
        bytes == 0 ? "" : String.format(Locale.ROOT, " %6.1f MB/s", bytes / MB / seconds),
        remark.isEmpty() ? "" : " " + remark);
  }

  void histogram(String request, Histogram nanos) {
    DoubleUnaryOperator micros = percentile -> nanos.getValueAtPercentile(percentile) / 1e3;
    print("Microseconds per %s:", request);
    print(
        "Count: %d Average: %.4f  StdDev: %.2f",
        nanos.getTotalCount(), nanos.getMean() / 1e3, nanos.getStdDeviation() / 1e3);
    print(
        "Min: %d  Median: %.4f  Max: %d",
        nanos.getMinValue() / 1000,
        micros.applyAsDouble(50),
        Math.ceilDiv(nanos.getMaxValue(), 1000));
    print(
        "Percentiles: P50: %.2f P75: %.2f P99: %.2f P99.9: %.2f P99.99: %.2f",
        DoubleStream.of(50, 75, 99, 99.9, 99.99).map(micros).boxed().toArray());
  }

  void levels(Shape shape) {
    print("Level Files Size(MB)");
    print("--------------------");
    shape.levels().forEach(it -> print("%3d %8d %8.0f", it.level(), it.files(), it.bytes() / MB));
  }

  void stats(Shape shape, Totals totals) {
    LsmEngine.Activity activity = totals.activity();
    double seconds = totals.seconds();
    double written = totals.of(Counter.TABLE_WRITE_BYTES);
    double read = activity.tableBytesRead() + activity.blobBytesRead();
    compactionTable(shape, totals);
    print("Blob file count: %d, total size: %.1f GB", totals.blobFiles(), shape.blobBytes() / GB);
    print("Uptime(secs): %.1f total", seconds);
    print("Flush(GB): cumulative %.3f, interval NA", activity.flushBytes() / GB);
    print(
        "Cumulative compaction: %.2f GB write, %.2f MB/s write, %.2f GB read, %.2f MB/s read, %.1f seconds",
        written / GB,
        written / MB / seconds,
        read / GB,
        read / MB / seconds,
        totals.of(Counter.COMPACTION_SECONDS));
    print(
        "Stalls(count): 0 level0_slowdown, 0 level0_slowdown_with_compaction, 0 level0_numfiles,"
            + " 0 level0_numfiles_with_compaction, 0 stop for pending_compaction_bytes,"
            + " %d slowdown for pending_compaction_bytes, 0 memtable_compaction, 0 memtable_slowdown",
        activity.stalls());
    print(
        "Cumulative writes: %d writes, %d keys, NA commit groups, NA writes per commit group,"
            + " ingest: %.2f GB, %.2f MB/s",
        totals.requests().writes(),
        totals.requests().keysWritten(),
        activity.userBytes() / GB,
        activity.userBytes() / MB / seconds);
    double stalled = totals.of(Counter.STALL_SECONDS);
    print(
        "Cumulative stall: %02d:%02d:%05.3f H:M:S, %.1f percent",
        (long) stalled / 3600, (long) stalled / 60 % 60, stalled % 60, 100 * stalled / seconds);
  }

  private void compactionTable(Shape shape, Totals totals) {
    LsmEngine.Activity activity = totals.activity();
    double written = totals.of(Counter.TABLE_WRITE_BYTES);
    print("%n** Compaction Stats [default] **");
    print(
        "Level    Files   Size     Score Read(GB)  Rn(GB) Rnp1(GB) Write(GB) Wnew(GB) Moved(GB) W-Amp"
            + " Rd(MB/s) Wr(MB/s) Comp(sec) CompMergeCPU(sec) Comp(cnt) Avg(sec) KeyIn KeyDrop Rblob(GB) Wblob(GB)");
    print(RULE);
    shape
        .levels()
        .forEach(it -> print("%4s %6d/0 %s", "L" + it.level(), it.files(), size(it.bytes())));
    String sum =
        String.format(
            Locale.ROOT,
            " Sum %6d/0 %s    NA %8.1f      NA       NA %9.1f       NA        NA %5.1f       NA       NA"
                + " %9.2f %17.2f        NA       NA    NA      NA %9.1f %9.1f",
            shape.levels().stream().mapToInt(Shape.Level::files).sum(),
            size(shape.bytes() - shape.blobBytes()),
            (activity.tableBytesRead() + activity.blobBytesRead()) / GB,
            (written - activity.blobBytesWritten()) / GB,
            activity.flushBytes() == 0 ? 0 : written / activity.flushBytes(),
            totals.of(Counter.COMPACTION_SECONDS),
            totals.of(Counter.COMPACTION_CPU_SECONDS),
            activity.blobBytesRead() / GB,
            activity.blobBytesWritten() / GB);
    print("%s%n", sum.replace("NaN", " NA"));
  }

  /** Fails if nobody reads the line, so that a long run does not go on for nothing. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  void print(String format, Object... arguments) {
    out.println(String.format(Locale.ROOT, format, arguments));
    if (out.checkError()) {
      throw new UncheckedIOException(new IOException("Broken pipe"));
    }
  }

  private static String size(long bytes) {
    int power = bytes >= GB ? 3 : bytes >= MB ? 2 : 1;
    return String.format(
        Locale.ROOT, "%7.2f %sB", bytes / Math.pow(1024, power), "KMG".charAt(power - 1));
  }
}
