package dev.varve.bench.run;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.engine.EngineName;
import dev.varve.bench.report.Results;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Trial;
import dev.varve.bench.worker.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** The JVMs, stores and baseline of one trial, ready for its first step. */
final class Lineup {
  final List<RemoteStore> stores = new ArrayList<>();
  final List<Results.Store> setUps = new ArrayList<>();
  final @Nullable Baseline baseline;

  /** What each engine, and the baseline, says about itself. */
  final Map<String, Map<String, String>> facts = new LinkedHashMap<>();

  private final Path folder;
  private final Map<String, WorkerProcess> workers = new LinkedHashMap<>();

  Lineup(
      Workspace workspace,
      RunOptions options,
      int trialIndex,
      @Nullable Path keyFile,
      EngineJars jars,
      Consumer<String> progress)
      throws IOException {
    Trial trial = options.trials().get(trialIndex);
    folder = Files.createDirectory(workspace.root().resolve("trial"));
    for (String engine : trial.engines()) {
      // A version may be a path, so it has no place in a file's name.
      Path own =
          Files.createDirectory(
              folder.resolve(workers.size() + "-" + EngineName.parse(engine).kind()));
      List<String> classPath = jars.classPath(engine, workspace, progress);
      WorkerProcess worker =
          new WorkerProcess(
              engine, jars.provider(engine), classPath, options.jvmOptions(), own, workspace);
      workers.put(engine, worker);
      worker.startOpening(options, trialIndex, keyFile);
    }
    for (WorkerProcess worker : workers.values()) {
      Protocol.Reply opened = worker.receive("opening");
      facts.put(worker.engine(), opened.facts());
      opened
          .setUps()
          .forEach(
              (config, setUp) -> setUps.add(new Results.Store(worker.engine(), config, setUp)));
    }
    for (Configuration config : trial.configs()) {
      for (String engine : config.engines()) {
        stores.add(new RemoteStore(requireNonNull(workers.get(engine)), config));
      }
    }
    Configuration first = trial.configs().getFirst();
    baseline = trial.hasBaseline() ? Baseline.create(folder, first, workspace) : null;
    if (baseline != null) {
      facts.put(baseline.engine(), baseline.describe());
    }
  }

  /** Ends the JVMs in good order, and frees the disk. After a failure the workspace does both. */
  void finish() throws IOException {
    for (WorkerProcess worker : workers.values()) {
      worker.finish();
    }
    PathUtils.deleteDirectory(folder);
  }
}
