package dev.varve.internal.tools;

import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Trash;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.store.DirectoryClaim;
import dev.varve.internal.store.Environment;
import dev.varve.internal.store.SharedResources;
import dev.varve.internal.table.TableContext;
import dev.varve.options.Budget;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Wires the tools that read a store's files without opening the store. */
public record FileTools(Budget budget, Environment environment) {
  private interface Tool<T> {
    T run(TableContext context) throws IOException;
  }

  public FileTools(Budget budget) {
    this(budget, Environment.system());
  }

  /** See {@link Salvage}. */
  public SalvageReport salvage(Path store, Path target) {
    return run("Could not salvage " + store, store, context -> Salvage.run(context, target));
  }

  /** See {@link Inspection}. */
  public void inspect(Path file, boolean withRows, Consumer<Item> items) {
    run(
        "Could not read " + file,
        file.resolveSibling(""),
        context -> {
          Inspection.run(context, file, withRows, items);
          return file;
        });
  }

  /** Keeps writers out of a store until the result is closed. It changes no file. */
  public Closeable excludeWriters(Path store) throws IOException {
    return DirectoryClaim.lock(
        new StoreDirectory(environment.fileSystem(), store), /* shared= */ true);
  }

  private <T> T run(String action, Path folder, Tool<T> tool) {
    StoreDirectory directory = new StoreDirectory(environment.fileSystem(), folder);
    try (SharedResources shared = SharedResources.acquire(budget, environment)) {
      return tool.run(
          shared.contextOf(directory, new Counters(), new Trash(directory, environment.clock())));
    } catch (IOException e) {
      throw Failures.of(action, e);
    }
  }
}
