package dev.varve.bench.engine;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/**
 * Opens the stores of one engine. A jar on {@code --engine-path} adds one by listing its class in
 * {@code META-INF/services}.
 */
public interface EngineProvider {
  /** The name in options and results: lower case, with hyphens. */
  String label();

  /** Opens or creates a store in the folder, which may not exist yet. */
  Engine open(Path directory, EngineSettings settings);

  /** Whether the engine calls malloc on its hot paths, and so gains from a better allocator. */
  default boolean wantsJemalloc() {
    return false;
  }

  /** Whether a get caches its row, so that reading a block once does not warm all of it. */
  default boolean cachesRows() {
    return false;
  }

  /** What the engine needs of its JVM. */
  default List<String> jvmOptions() {
    return List.of();
  }

  /**
   * The built-in engine of this name, or else the one that a class loader provides.
   *
   * @throws IllegalArgumentException if there is none
   */
  static EngineProvider named(String label, ClassLoader loader) {
    List<EngineProvider> all = new ArrayList<>(List.of(EngineKind.values()));
    try {
      ServiceLoader.load(EngineProvider.class, loader).forEach(all::add);
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new IllegalArgumentException("cannot load an engine of --engine-path: " + e, e);
    }
    String known = all.stream().map(EngineProvider::label).collect(joining(", "));
    return all.stream()
        .filter(provider -> provider.label().equals(label))
        .findFirst()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "there is no engine '%s' for --engines; there are %s".formatted(label, known)));
  }
}
