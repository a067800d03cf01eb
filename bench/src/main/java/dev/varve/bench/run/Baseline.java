package dev.varve.bench.run;

import dev.varve.bench.meter.Meter;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Configuration;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SplittableRandom;

/** Synchronous direct reads of random 8 KiB blocks of one file: the device without an engine. */
abstract sealed class Baseline implements Contender permits FioBaseline, PreadBaseline {
  static final int BLOCK_BYTES = 8192;

  private static final int CHUNK_BYTES = 1 << 20;

  final Path file;
  final Meter meter;
  private final String config;

  Baseline(Path file, Configuration beside) {
    this.config = StepResult.baselineBeside(beside.name());
    this.file = file;
    this.meter = new Meter(file, Map.of());
  }

  /** Writes a file as large as the data, and chooses fio to read it if that is installed. */
  static Baseline create(Path folder, Configuration beside, Workspace workspace)
      throws IOException {
    Path file = folder.resolve("baseline");
    byte[] chunk = new byte[CHUNK_BYTES];
    SplittableRandom random = new SplittableRandom(0);
    try (OutputStream output = Files.newOutputStream(file)) {
      for (long written = 0; written < beside.data().bytes(); written += CHUNK_BYTES) {
        random.nextBytes(chunk);
        output.write(chunk);
      }
    }
    try (OpenFile written = Platform.fileSystem().open(file, FileSystem.Mode.READ)) {
      written.sync();
      written.advise(OpenFile.Advice.DONT_NEED);
    }
    return FioBaseline.isInstalled()
        ? new FioBaseline(file, beside, workspace)
        : new PreadBaseline(file, beside);
  }

  /** Facts for the results. */
  abstract Map<String, String> describe() throws IOException;

  @Override
  public final String config() {
    return config;
  }
}
