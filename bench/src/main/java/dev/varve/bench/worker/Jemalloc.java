package dev.varve.bench.worker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** The allocator that RocksDB is fastest with. Its jar does not link it, so it is preloaded. */
public final class Jemalloc {
  private static final String LIBRARY = "libjemalloc.so.2";

  private Jemalloc() {}

  /** Returns the variables that preload it into a new process, or none if it is not installed. */
  public static Map<String, String> environment() {
    String machine = System.getProperty("os.arch").replace("amd64", "x86_64");
    return Stream.of(
            "/usr/lib/" + machine + "-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/local/lib")
        .map(folder -> Path.of(folder, LIBRARY))
        .filter(Files::isReadable)
        .findFirst()
        .map(library -> Map.of("LD_PRELOAD", library.toString(), "MALLOC_CONF", "thp:always"))
        .orElse(Map.of());
  }

  /** Whether this process really has it: the loader carries on when a preload fails. */
  static boolean isLoaded() throws IOException {
    Path mappings = Path.of("/proc/self/maps");
    return Files.exists(mappings) && Files.readString(mappings, ISO_8859_1).contains("libjemalloc");
  }
}
