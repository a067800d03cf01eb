package dev.varve.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.io.Platform;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Without native access or a temp folder, only zstd is out of reach. */
class RestrictedJvmTest {
  private static final int ROWS = 500;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false"})
  void worksWithoutZstdAndRefusesItByName(boolean nativeAccess, boolean tempFolder)
      throws Exception {
    addRows(folder.resolve("lz4"), Options.defaults());
    addRows(folder.resolve("zstd"), zstd());
    List<String> restrictions = new ArrayList<>();
    restrictions.add(nativeAccess ? ChildJvm.NATIVE_ACCESS : ChildJvm.NO_NATIVE_ACCESS);
    restrictions.add("-Djava.io.tmpdir=" + (tempFolder ? folder : folder.resolve("missing")));

    String printed = ChildJvm.run(ChildJvm.command(restrictions, User.class, folder));

    String refusal = ": The store uses zstd, whose library needs native access and a usable temp";
    assertThat(printed)
        .contains("lz4: " + (nativeAccess ? Platform.fileSystem().name() : "portable BUFFERED"))
        .contains("zstd" + refusal, "new" + refusal);
    assertThat(folder.resolve("new")).doesNotExist();
    assertThat(addRows(folder.resolve("lz4"), Options.defaults())).endsWith(3 * ROWS + " rows");
    assertThat(addRows(folder.resolve("zstd"), zstd())).endsWith(2 * ROWS + " rows");
  }

  private static Options zstd() {
    return Options.defaults()
        .withKeyspace("rows", KeyspaceOptions.defaults().withCompression(Compression.ZSTD));
  }

  private static String addRows(Path directory, Options options) {
    try (Store store = Store.open(directory, options)) {
      Keyspace rows = store.keyspace("rows");
      int first = Rows.versions(rows).size();
      for (int number = first; number < first + ROWS; number++) {
        rows.put(Rows.key(number), Rows.value(number, 1, number % 100 == 0 ? 70_000 : 300));
      }
      rows.compact(Range.all());
      store.verify();
      int count = Rows.versions(rows).size();
      return "%s %s %d rows".formatted(store.stats().fileSystem(), store.stats().readMode(), count);
    }
  }

  static final class User {
    public static void main(String[] args) {
      Path folder = Path.of(args[0]);
      report(folder.resolve("lz4"), Options.defaults().withReadMode(ReadMode.DIRECT));
      report(folder.resolve("zstd"), Options.defaults());
      report(folder.resolve("new"), zstd());
    }

    private static void report(Path directory, Options options) {
      try {
        System.out.println(directory.getFileName() + ": " + addRows(directory, options));
      } catch (StoreException e) {
        System.out.println(directory.getFileName() + ": " + e.getMessage());
      }
    }
  }
}
