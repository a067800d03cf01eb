package dev.varve.bench.run;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.BenchException;
import dev.varve.bench.JavaProcess;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineName;
import dev.varve.bench.engine.EngineProvider;
import dev.varve.bench.text.TextTable;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Finds the provider and the class path of each engine that a run names. */
final class EngineJars {
  private static final Pattern OF_VARVE =
      Pattern.compile("(varve-engine|varve-io-native|lz4-java|zstd-jni)-.*\\.jar");
  private static final Pattern OF_ROCKSDB = Pattern.compile("rocksdbjni-.*\\.jar");

  /**
   * The lab's own H2 jar, which only a microbenchmark uses. It is left off the class path so that
   * it cannot hide the H2 of an added engine.
   */
  private static final Pattern OF_MVSTORE = Pattern.compile("h2-mvstore-.*\\.jar");

  private static final Pattern VERSION = Pattern.compile("\\d[\\w.-]*");

  private final List<Path> added = new ArrayList<>();
  private final Map<String, EngineProvider> providers = new HashMap<>();

  /** Fetches nothing yet. Throws {@link IllegalArgumentException} for a name that is no engine. */
  EngineJars(List<String> enginePath, List<String> labels) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : enginePath) {
      Path path = Path.of(entry).toAbsolutePath();
      List<Path> jars =
          Files.isDirectory(path) ? jarsIn(path, Pattern.compile(".*\\.jar")) : List.of(path);
      if (!Files.exists(path) || jars.isEmpty()) {
        throw new IllegalArgumentException(
            "--engine-path " + entry + " is neither a jar nor a folder of jars");
      }
      added.addAll(jars);
    }
    for (Path jar : added) {
      try (ZipFile _ = new ZipFile(jar.toFile())) {
        urls.add(jar.toUri().toURL());
      } catch (ZipException e) {
        throw new IllegalArgumentException("--engine-path " + jar + " is not a jar", e);
      }
    }
    // It stays open for the providers.
    ClassLoader loader =
        new URLClassLoader(urls.toArray(URL[]::new), EngineJars.class.getClassLoader());
    for (String label : labels) {
      EngineName name = EngineName.parse(label);
      providers.put(label, EngineProvider.named(name.kind(), loader));
      if (name.version() != null) {
        checkVersion(provider(label), name.version());
      }
    }
  }

  EngineProvider provider(String label) {
    return requireNonNull(providers.get(label));
  }

  /** The lab's class path, with the jars of the requested version in place of the bundled ones. */
  List<String> classPath(String label, Workspace workspace, Consumer<String> progress)
      throws IOException {
    String version = EngineName.parse(label).version();
    if (version == null) {
      Stream<Path> more = provider(label) instanceof EngineKind ? Stream.empty() : added.stream();
      Stream<String> own =
          JavaProcess.classPath().stream().filter(entry -> !isNamed(Path.of(entry), OF_MVSTORE));
      return Stream.concat(own, more.map(Path::toString)).toList();
    }
    boolean isVarve = provider(label) == EngineKind.VARVE;
    Pattern replaced = isVarve ? OF_VARVE : OF_ROCKSDB;
    Path folder = isVarve ? Path.of(version, "lib") : fetchRocksDb(version, workspace, progress);
    return Stream.concat(
            jarsIn(folder, replaced).stream().map(jar -> jar.toAbsolutePath().toString()),
            JavaProcess.classPath().stream().filter(entry -> !isNamed(Path.of(entry), replaced)))
        .toList();
  }

  private static void checkVersion(EngineProvider engine, String version) throws IOException {
    if (engine == EngineKind.VARVE) {
      Path lib = Path.of(version, "lib");
      if (!Files.isDirectory(lib) || jarsIn(lib, OF_VARVE).isEmpty()) {
        throw new IllegalArgumentException(
            "'" + version + "' is no distribution of Varve: give the folder that has bin and lib");
      }
    } else if (engine != EngineKind.ROCKSDB && engine != EngineKind.ROCKSDB_ROW_CACHE) {
      throw new IllegalArgumentException(
          "only varve and rocksdb take a version, not " + engine.label());
    } else if (!VERSION.matcher(version).matches()) {
      throw new IllegalArgumentException("'" + version + "' is no version of RocksDB, as 9.7.3 is");
    } else if (version.matches("([0-7]|8\\.\\d)\\..*")) {
      throw new IllegalArgumentException("the lab needs the Java binding of RocksDB 8.10 or later");
    }
  }

  /** Maven knows the user's mirrors and proxies, and keeps what it has fetched. */
  private static Path fetchRocksDb(String version, Workspace workspace, Consumer<String> progress)
      throws IOException {
    Path folder = workspace.root().resolve("rocksdb-" + version);
    if (Files.exists(folder)) {
      return folder;
    }
    progress.accept("asking Maven for RocksDB " + version);
    ProcessBuilder command =
        new ProcessBuilder(
                "mvn",
                "--batch-mode",
                "--quiet",
                "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
                "-Dartifact=org.rocksdb:rocksdbjni:" + version,
                "-DoutputDirectory=" + folder)
            .directory(workspace.root().toFile())
            .redirectErrorStream(true);
    Process maven;
    try {
      maven = workspace.start(command);
    } catch (IOException e) {
      throw new BenchException("rocksdb@" + version + " needs Maven: put mvn on the PATH", e);
    }
    List<String> lines = maven.inputReader().lines().toList();
    if (maven.onExit().join().exitValue() != 0) {
      String cause =
          lines.stream()
              .filter(line -> line.contains("ERROR"))
              .findFirst()
              .orElse(String.join(" ", lines));
      throw new BenchException(
          "Maven could not get RocksDB " + version + ": " + TextTable.plain(cause));
    }
    return folder;
  }

  private static List<Path> jarsIn(Path folder, Pattern names) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> isNamed(file, names)).sorted().toList();
    }
  }

  private static boolean isNamed(Path file, Pattern names) {
    return names.matcher(String.valueOf(file.getFileName())).matches();
  }
}
