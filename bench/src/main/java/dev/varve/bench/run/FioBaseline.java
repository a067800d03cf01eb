package dev.varve.bench.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.varve.bench.BenchException;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.bench.meter.Meter;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Latencies;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.Turn;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The baseline as fio measures it, started anew for each slice. */
final class FioBaseline extends Baseline {
  private static final String FIO = "fio";
  private static final Set<Counter> DEVICE_COUNTERS =
      EnumSet.range(Counter.DEVICE_READ_BYTES, Counter.DEVICE_WRITE_REQUESTS);

  private final Workspace workspace;

  FioBaseline(Path file, Configuration beside, Workspace workspace) {
    super(file, beside);
    this.workspace = workspace;
  }

  static boolean isInstalled() {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(requireNonNullElse(System.getenv("PATH"), ""))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, FIO)));
  }

  @Override
  public String engine() {
    return FIO;
  }

  @Override
  Map<String, String> describe() throws IOException {
    return Map.of("version", run(List.of(FIO, "--version")).strip());
  }

  @Override
  public Sample measure(Step step, Turn turn) throws IOException {
    Meter.Stretch stretch = meter.start();
    String output = run(command(turn));
    // The meter's other counters are those of this process, and not of fio's.
    Map<Counter, Double> device = new HashMap<>(stretch.spent().values());
    device.keySet().retainAll(DEVICE_COUNTERS);
    JsonObject report =
        JsonParser.parseString(output.substring(output.indexOf('{'))).getAsJsonObject();
    return sample(report.getAsJsonArray("jobs").get(0).getAsJsonObject(), new Counts(device));
  }

  /** Options before the first name hold for all jobs. Each job is a thread with its own seed. */
  private List<String> command(Turn turn) {
    Stream<String> shared =
        Stream.of(
            FIO,
            "--filename=" + file.getFileName(),
            "--readonly",
            "--rw=randread",
            "--bs=" + BLOCK_BYTES,
            "--direct=1",
            "--ioengine=psync",
            "--norandommap",
            "--randrepeat=0",
            "--thread",
            "--time_based",
            "--runtime=" + Math.max(10, Math.round(turn.seconds() * 1e3)) + "ms",
            "--disk_util=0",
            "--group_reporting",
            "--output-format=json+");
    Stream<String> jobs =
        turn.seeds().stream().flatMap(seed -> Stream.of("--name=baseline", "--randseed=" + seed));
    return Stream.concat(shared, jobs).toList();
  }

  private static Sample sample(JsonObject job, Counts device) {
    JsonObject reads = job.getAsJsonObject("read");
    // The shares of CPU are of the threads' running times together.
    double secondsPerPercent = job.get("job_runtime").getAsDouble() / 1e3 / 100;
    double user = job.get("usr_cpu").getAsDouble() * secondsPerPercent;
    double system = job.get("sys_cpu").getAsDouble() * secondsPerPercent;
    // fio counts whole milliseconds, and so none in a very short slice.
    Counts cpu =
        user + system == 0
            ? Counts.NONE
            : Counts.NONE
                .with(Counter.CPU_SECONDS, user + system)
                .with(Counter.USER_CPU_SECONDS, user)
                .with(Counter.SYSTEM_CPU_SECONDS, system);
    Histogram latencies = Latencies.newHistogram();
    reads
        .getAsJsonObject("clat_ns")
        .getAsJsonObject("bins")
        .asMap()
        .forEach((nanos, count) ->
            latencies.recordValueWithCount(Long.parseLong(nanos), count.getAsLong()));
    return new Sample(
        reads.get("total_ios").getAsLong(),
        TimeUnit.MILLISECONDS.toNanos(reads.get("runtime").getAsLong()),
        0,
        device
            .and(cpu)
            .with(Counter.PROCESS_READ_CALLS, reads.get("total_ios").getAsDouble())
            .with(Counter.PROCESS_READ_BYTES, reads.get("io_bytes").getAsDouble()),
        null,
        Latencies.of(latencies),
        Latencies.of(Latencies.newHistogram()),
        List.of());
  }

  /** Runs in the file's folder, because fio takes a colon in a path for a separator. */
  private String run(List<String> command) throws IOException {
    File folder = requireNonNull(file.getParent()).toFile();
    Process fio =
        workspace.start(new ProcessBuilder(command).directory(folder).redirectErrorStream(true));
    String output = new String(fio.getInputStream().readAllBytes(), UTF_8);
    if (fio.onExit().join().exitValue() != 0) {
      throw new BenchException("fio failed: " + output.lines().findFirst().orElse("no output"));
    }
    return output;
  }
}
