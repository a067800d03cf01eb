package dev.varve.bench.run;

import dev.varve.bench.BenchException;
import dev.varve.bench.meter.Meter;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.Tally;
import dev.varve.bench.worker.Turn;
import dev.varve.bench.workload.Workload.Operation;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * The baseline where fio is not installed: a loop of pread in this JVM, which is idle otherwise.
 */
final class PreadBaseline extends Baseline {
  PreadBaseline(Path file, Configuration beside) {
    super(file, beside);
  }

  @Override
  public String engine() {
    return "pread-loop";
  }

  @Override
  Map<String, String> describe() {
    return Map.of("note", "a built-in loop, because fio is not installed");
  }

  @Override
  public Sample measure(Step step, Turn turn) throws IOException {
    try (OpenFile open = Platform.fileSystem().open(file, FileSystem.Mode.READ_DIRECT);
        ExecutorService threads = Executors.newCachedThreadPool()) {
      if (!open.isDirect()) {
        throw new BenchException("direct reads are not possible here; choose another --dir");
      }
      long blocks = open.size() / BLOCK_BYTES;
      Meter.Stretch stretch = meter.start();
      long start = System.nanoTime();
      List<CompletableFuture<Tally>> readers =
          turn.seeds().stream()
              .map(seed ->
                  CompletableFuture.supplyAsync(() -> read(open, blocks, seed, turn), threads))
              .toList();
      List<Tally> tallies = readers.stream().map(CompletableFuture::join).toList();
      return Tally.sum(tallies, System.nanoTime() - start, 0, stretch.spent(), null);
    }
  }

  private static Tally read(OpenFile open, long blocks, long seed, Turn turn) {
    SplittableRandom random = new SplittableRandom(seed);
    Tally tally = new Tally(turn.intervalNanos());
    try (Arena arena = Arena.ofConfined()) {
      long buffer = arena.allocate(BLOCK_BYTES, BLOCK_BYTES).address();
      Operation read =
          () -> {
            try {
              return open.read(random.nextLong(blocks) * BLOCK_BYTES, buffer, BLOCK_BYTES)
                  / BLOCK_BYTES;
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          };
      tally.repeat(read, Tally.UNLIMITED, turn.nanos());
    }
    return tally;
  }
}
