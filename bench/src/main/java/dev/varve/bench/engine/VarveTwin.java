package dev.varve.bench.engine;

import dev.varve.bench.count.CountingLoader;
import dev.varve.bench.count.SearchCounter;
import dev.varve.bench.count.SearchCounts;
import dev.varve.options.Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * Opens a second, read-only copy of an idle store with the instrumented classes, to count its
 * searches. Reopening the store itself would flush the memtable. The copy replays the log instead,
 * and so has the same tree.
 */
record VarveTwin(String directory, EngineSettings settings)
    implements Supplier<Function<Consumer<Client>, SearchCounts>> {
  static SearchCounts count(Path store, EngineSettings settings, Consumer<Client> reads) {
    try {
      Path links = Files.createTempDirectory(store.toAbsolutePath().getParent(), "twin-");
      try {
        linkFiles(store, links);
        return CountingLoader.run(new VarveTwin(links.toString(), settings), Client.class)
            .apply(reads);
      } finally {
        PathUtils.deleteDirectory(links);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Function<Consumer<Client>, SearchCounts> get() {
    return reads -> {
      Options readOnly = VarveOptions.of(settings).readOnly();
      try (Engine twin = new VarveEngine(Path.of(directory), settings, readOnly);
          Client client = twin.newClient(settings.durability())) {
        return SearchCounter.during(() -> reads.accept(client));
      }
    };
  }

  /** The lock file, which is empty, is made anew: a link would share its lock. */
  private static void linkFiles(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.list(from)) {
      for (Path file : files.toList()) {
        Path twin = to.resolve(file.getFileName());
        if (Files.size(file) == 0) {
          Files.createFile(twin);
        } else {
          Files.createLink(twin, file);
        }
      }
    }
  }
}
