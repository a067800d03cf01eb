package dev.varve.bench.worker;

import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.EngineProvider;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Step;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Workload.Operation;
import dev.varve.bench.workload.Writes;
import dev.varve.options.Durability;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.commons.io.file.PathUtils;

/** Has the JIT compile the write path on a scratch store, so that the load does not pay for it. */
final class WriteWarmUp {
  private static final double QUICK_SHARE_OF_ROWS = 0.1;
  private static final long MAX_BYTES = 40L << 20;
  private static final long MAX_WRITE_BUFFER_BYTES = 4L << 20;

  private WriteWarmUp() {}

  static void run(
      EngineProvider kind,
      Path directory,
      Configuration config,
      Step.Load load,
      Dataset dataset,
      boolean quick)
      throws IOException {
    double share = quick ? QUICK_SHARE_OF_ROWS : 1;
    long rows =
        Math.max(
            1, (long) Math.min(dataset.rows() * share, (double) MAX_BYTES / dataset.rowBytes()));
    EngineSettings settings = config.settings();
    long writeBufferBytes = Math.min(settings.writeBufferBytes(), MAX_WRITE_BUFFER_BYTES);
    try (Engine engine =
            kind.open(directory, settings.withMemory(MAX_WRITE_BUFFER_BYTES, writeBufferBytes));
        Client client = engine.newClient(Durability.PROCESS_CRASH)) {
      for (Workload workload : List.<Workload>of(load.workload(), Writes::random)) {
        Operation operation = workload.bind(client, dataset, new SplittableRandom(0));
        new Tally(Tally.UNLIMITED / 2).repeat(operation, rows, Tally.UNLIMITED);
      }
      engine.flush();
      engine.awaitCompaction();
    }
    PathUtils.deleteDirectory(directory);
  }
}
