package dev.varve.bench.count;

import com.google.gson.Gson;
import dev.varve.bench.BenchException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Loads a second copy of the engine and the lab, with a count at every {@link Site}. The copy that
 * is shipped and timed stays as it was compiled, so counting costs it nothing.
 */
public final class CountingLoader extends ClassLoader {
  /** The starts of the names of the classes that are not copied. */
  private final List<String> shared = new ArrayList<>(List.of("dev.varve.io."));

  private CountingLoader(Class<?>... interfaces) {
    super("counting", CountingLoader.class.getClassLoader());
    Stream.concat(
            Stream.of(SearchCounter.class, SearchCounts.class, BenchException.class),
            Stream.of(interfaces))
        .forEach(type -> shared.add(type.getName()));
  }

  /**
   * Runs the counted copy of a task, which calls {@link SearchCounter#during}. The two copies know
   * nothing of each other's classes, so the task goes across as JSON.
   *
   * @param interfaces what the result may consist of, beside {@link SearchCounts} and the JDK
   */
  public static <T extends Record & Supplier<R>, R> R run(T task, Class<?>... interfaces) {
    CountingLoader loader = new CountingLoader(interfaces);
    try {
      // Load every class that has a site now, so that a renamed class fails instead of going
      // uncounted.
      for (Site site : Site.ALL) {
        loader.loadClass(site.className());
      }
      Gson json = new Gson();
      @SuppressWarnings("unchecked") // It comes from the same class file.
      Supplier<R> copy =
          (Supplier<R>)
              json.fromJson(json.toJson(task), loader.loadClass(task.getClass().getName()));
      return copy.get();
    } catch (ClassNotFoundException e) {
      throw new BenchException("cannot count: there is no class " + e.getMessage(), e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("dev.varve.") || shared.stream().anyMatch(name::startsWith)) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : defineCopy(name);
    }
  }

  private Class<?> defineCopy(String name) throws ClassNotFoundException {
    try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (file == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = file.readAllBytes();
      for (Site site : Site.ALL) {
        if (site.className().equals(name)) {
          bytes = site.instrument(bytes);
        }
      }
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
