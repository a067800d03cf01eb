package dev.varve.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the engine adds to a process, seen in one where nothing else runs. */
class ThreadLifeTest {
  @Test
  void startsOnlyDaemonsWhichEndWithTheLastStore(@TempDir Path folder) throws Exception {
    List<String> jvmOptions =
        List.of(ChildJvm.NATIVE_ACCESS, "--add-opens=java.base/java.lang=ALL-UNNAMED");

    String printed = ChildJvm.run(ChildJvm.command(jvmOptions, User.class, folder));

    assertThat(printed).isEqualTo("leaving a store open");
    try (Store store = Store.open(folder.resolve("unclosed"))) {
      assertThat(Rows.versions(store.keyspace("rows"))).containsOnlyKeys(1L);
    }
  }

  static final class User {
    public static void main(String[] args) throws ReflectiveOperationException {
      Path folder = Path.of(args[0]);
      Set<Thread> before = Thread.getAllStackTraces().keySet();
      int hooks = shutdownHooks();
      // The first use also loads the codecs, which an interrupt must not prevent.
      Thread.currentThread().interrupt();
      try (Store _ = use(folder.resolve("lz4"), Compression.LZ4)) {
        Set<Thread> started = threadsSince(before);
        assertThat(started).isNotEmpty().allMatch(Thread::isDaemon);
        use(folder.resolve("zstd"), Compression.ZSTD).close();
        assertThat(threadsSince(before)).isEqualTo(started);
      }
      assertThat(threadsSince(before)).isEmpty();
      assertThat(shutdownHooks()).isEqualTo(hooks);
      assertThat(Thread.interrupted()).isTrue();

      use(folder.resolve("unclosed"), Compression.NONE);
      System.out.println("leaving a store open");
    }

    private static Store use(Path directory, Compression compression) {
      KeyspaceOptions rows = KeyspaceOptions.defaults().withCompression(compression);
      Store store = Store.open(directory, Options.defaults().withKeyspace("rows", rows));
      store.keyspace("rows").put(Rows.key(1), Rows.value(1, 1, 1000));
      store.flush();
      return store;
    }

    private static Set<Thread> threadsSince(Set<Thread> before) {
      Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
      threads.removeAll(before);
      return threads;
    }

    private static int shutdownHooks() throws ReflectiveOperationException {
      Field hooks = Class.forName("java.lang.ApplicationShutdownHooks").getDeclaredField("hooks");
      hooks.setAccessible(true);
      return ((Map<?, ?>) hooks.get(null)).size();
    }
  }
}
