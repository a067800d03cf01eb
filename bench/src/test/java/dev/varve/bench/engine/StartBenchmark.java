package dev.varve.bench.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Store;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;

/**
 * The time from starting a JVM to its first get from a table, with and without the JDK's
 * ahead-of-time cache. {@code -Ddistribution} is the folder whose jars it runs.
 */
class StartBenchmark {
  private static final int PAIRS = Integer.getInteger("pairs", 9);

  /** Each program prints the time of its get, and leaves a row in a table for the next. */
  static final class OnVarve {
    private OnVarve() {}

    public static void main(String[] arguments) {
      try (Store store = Store.open(Path.of(arguments[0]))) {
        Keyspace rows = store.keyspace("rows");
        boolean isNew = rows.get(new byte[1]) == null;
        System.out.println(System.currentTimeMillis());
        if (isNew) {
          rows.put(new byte[1], new byte[1000]);
          store.flush();
        }
      }
    }
  }

  static final class OnRocksDb {
    private OnRocksDb() {}

    public static void main(String[] arguments) throws Exception {
      RocksDB.loadLibrary();
      try (RocksDB db = RocksDB.open(arguments[0])) {
        boolean isNew = db.get(new byte[1]) == null;
        System.out.println(System.currentTimeMillis());
        if (isNew) {
          db.put(new byte[1], new byte[1000]);
          db.flush(new FlushOptions());
        }
      }
    }
  }

  @TempDir Path folder;

  @Test
  @EnabledIfSystemProperty(named = "distribution", matches = ".+")
  void besideRocksDb() throws Exception {
    List<Class<?>> programs = List.of(OnVarve.class, OnRocksDb.class);
    for (Class<?> program : programs) {
      millis(program, "-Xshare:auto");
      millis(program, "-XX:AOTCacheOutput=" + cacheOf(program));
    }
    for (boolean hasCache : new boolean[] {false, true}) {
      long[][] millis = new long[2][PAIRS];
      for (int run = 0; run < 2 * PAIRS; run++) {
        Class<?> program = programs.get(run % 2);
        millis[run % 2][run / 2] =
            millis(program, hasCache ? "-XX:AOTCache=" + cacheOf(program) : "-Xshare:auto");
      }
      Stream.of(millis).forEach(Arrays::sort);
      System.out.printf(
          "%s the cache: %d / %d ms%n",
          hasCache ? "With" : "Without", millis[0][PAIRS / 2], millis[1][PAIRS / 2]);
    }
  }

  private Path cacheOf(Class<?> program) {
    return folder.resolve(program.getSimpleName() + ".aot");
  }

  private long millis(Class<?> program, String option) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("--enable-native-access=ALL-UNNAMED", option, "-cp", classPath(program)));
    command.addAll(List.of(program.getName(), folder.resolve(program.getSimpleName()).toString()));
    long start = System.currentTimeMillis();
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    List<String> lines = child.inputReader().lines().toList();
    assertThat(child.waitFor()).as("%s", lines).isZero();
    return Long.parseLong(lines.getFirst()) - start;
  }

  /** The cache takes only jars. */
  private String classPath(Class<?> program) throws IOException {
    Path jar = folder.resolve(program.getSimpleName() + ".jar");
    String entry = program.getName().replace('.', '/') + ".class";
    if (!Files.exists(jar)) {
      try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
          var bytes = program.getResourceAsStream("/" + entry)) {
        out.putNextEntry(new JarEntry(entry));
        bytes.transferTo(out);
      }
    }
    String needed = program == OnVarve.class ? "(varve-engine|varve-io|lz4|zstd).*" : "rocksdb.*";
    try (Stream<Path> jars = Files.list(Path.of(System.getProperty("distribution"), "lib"))) {
      return Stream.concat(
              Stream.of(jar),
              jars.filter(it -> it.getFileName().toString().matches(needed)).sorted())
          .map(Path::toString)
          .collect(Collectors.joining(File.pathSeparator));
    }
  }
}
