package dev.varve.damage;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.sun.management.ThreadMXBean;
import dev.varve.Store;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** Jazzer's entry point. {@link ParserFuzzTest} starts it in a JVM of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ParserFuzzer {
  private static final long MAX_HEAP_BYTES = 128 << 20;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @AutoClose private final Parsers parsers = new Parsers();

  /** Instrumenting a class allocates far more than any input may, so that is done first. */
  @BeforeAll
  void loadClasses() throws Exception {
    for (Parsers.Target target : parsers.targets()) {
      target.parser().parse(target.sample().clone());
    }
    // No sound sample reaches the classes that deal with damage.
    Path classes = Path.of(Store.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Stream<Path> files = Files.walk(classes.resolve("dev/varve/internal"))) {
      for (Path file : files.filter(it -> it.toString().endsWith(".class")).toList()) {
        String name = classes.relativize(file).toString().replace(".class", "").replace('/', '.');
        Class.forName(name, false, Store.class.getClassLoader());
      }
    }
  }

  /** Jazzer runs one test to a JVM, so the first byte picks the parser. */
  @FuzzTest(maxDuration = "30s")
  void anyParser(byte[] input) throws Exception {
    if (input != null && input.length > 0) {
      List<Parsers.Target> targets = parsers.targets();
      feed(
          targets.get(Byte.toUnsignedInt(input[0]) % targets.size()),
          ByteBuffer.wrap(input, 1, input.length - 1));
    }
  }

  /** Returns whether the patched sample was accepted. */
  static boolean feed(Parsers.Target target, ByteBuffer patches) throws Exception {
    byte[] bytes = Patches.apply(target.sample(), patches);
    long before = THREADS.getCurrentThreadAllocatedBytes();
    boolean accepted = Parsers.accepts(() -> target.parser().parse(bytes));
    assertThat(THREADS.getCurrentThreadAllocatedBytes() - before)
        .as("heap allocated")
        .isLessThan(MAX_HEAP_BYTES);
    return accepted;
  }
}
