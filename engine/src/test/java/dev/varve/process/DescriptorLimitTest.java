package dev.varve.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.io.Platform;
import dev.varve.observe.LevelStats;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;

@EnabledOnOs(OS.LINUX)
class DescriptorLimitTest {
  private static final int TABLES = 2000;
  private static final int ROWS = 2 * TABLES;

  @Test
  void twoThousandTablesWorkUnderALimitOf256(@TempDir(factory = InMemory.class) Path folder)
      throws Exception {
    List<String> limited = List.of("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh");

    String printed = ChildJvm.run(ChildJvm.behind(limited, ChildJvm.command(User.class, folder)));

    assertThat(printed).isEqualTo("compacted under a limit of 256");
  }

  /** Syncing and deleting so many files is slow on a disk, and is not what is tested. */
  static final class InMemory implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension)
        throws IOException {
      return Files.createTempDirectory(Path.of("/dev/shm"), "varve");
    }
  }

  static final class User {
    public static void main(String[] args) throws InterruptedException {
      Path directory = Path.of(args[0]);
      Tuning tinyTables = Tuning.defaults().withBlockBytes(64).withTableBytes(256);
      try (Store store = Store.open(directory, Options.defaults().withTuning(tinyTables))) {
        Batch batch = new Batch();
        for (int number = 0; number < ROWS; number++) {
          batch.put(store.keyspace("rows"), Rows.key(number), Rows.value(number, 1, 1000));
        }
        store.write(batch);
        store.flush();
        store.awaitCompaction();
      }
      for (ReadMode mode : ReadMode.values()) {
        Options options = Options.defaults().withTuning(tinyTables).withReadMode(mode);
        try (Store store = Store.open(directory, options)) {
          read(store.keyspace("rows"));
          assertThat(tables(store)).isGreaterThanOrEqualTo(TABLES);
        }
      }
      try (Store store = Store.open(directory)) {
        store.keyspace("rows").compact(Range.all());
        assertThat(tables(store)).isLessThan(TABLES);
        read(store.keyspace("rows"));
      }
      System.out.println("compacted under a limit of " + Platform.descriptorLimit());
    }

    private static void read(Keyspace rows) throws InterruptedException {
      new Crowd(1)
          .repeat(1, 1, _ -> assertThat(Rows.versions(rows)).hasSize(ROWS))
          .repeat(
              3,
              500,
              random -> {
                int number = random.nextInt(ROWS);
                assertThat(Rows.versionOf(number, rows.get(Rows.key(number)))).isOne();
              })
          .run();
    }

    private static int tables(Store store) {
      return store.stats().levels().stream().mapToInt(LevelStats::tables).sum();
    }
  }
}
