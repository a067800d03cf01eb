package dev.varve.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.DiskFullException;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A small file system, which only the child process can see, is filled and freed again. */
class FullDiskTest {
  private static final int DISK_BYTES = 8 << 20;

  @ParameterizedTest
  @ValueSource(strings = {ChildJvm.NATIVE_ACCESS, ChildJvm.NO_NATIVE_ACCESS})
  void readsGoOnAndWritesResume(String access, @TempDir Path folder) throws Exception {
    String mount = "mount -t tmpfs -o size=" + DISK_BYTES + " tmpfs \"$0\" && exec \"$@\"";
    List<String> onSmallDisk = List.of("unshare", "-r", "-m", "sh", "-c", mount, folder.toString());
    assumeTrue(
        ChildJvm.succeeds(ChildJvm.behind(onSmallDisk, List.of("true"))),
        "This machine does not let the tests mount a tmpfs");

    String printed =
        ChildJvm.run(
            ChildJvm.behind(onSmallDisk, ChildJvm.command(List.of(access), Filler.class, folder)));

    assertThat(printed).contains("BUFFERED resumed", "DIRECT resumed", "MAPPED resumed");
  }

  static final class Filler {
    private final NavigableMap<Long, Long> acknowledged = new TreeMap<>();
    private final Path ballast;
    private final Path directory;
    private final Options options;
    private long next;

    private Filler(Path disk, ReadMode mode) {
      ballast = disk.resolve("ballast");
      directory = disk.resolve(mode.name());
      options =
          Options.defaults()
              .withReadMode(mode)
              .withTuning(Tuning.defaults().withWriteBufferBytes(64 << 10));
    }

    public static void main(String[] args) throws Exception {
      for (ReadMode mode : ReadMode.values()) {
        new Filler(Path.of(args[0]), mode).run();
        System.out.println(mode + " resumed");
      }
    }

    private void run() throws Exception {
      try (Store store = Store.open(directory, options)) {
        Keyspace rows = store.keyspace("rows");
        write(rows, 300);
        fillDisk();
        writeUntilRefused(rows);
        check(rows);
        Files.delete(ballast);
        awaitWritable(rows);
        write(rows, 300);
        rows.compact(Range.all());
        check(rows);
        store.verify();
        write(rows, 20);
        fillDisk();
      }
      fillDisk();
      try (Store store = Store.open(directory, options)) {
        check(store.keyspace("rows"));
        assertThat(store.stats().failure()).isPresent();
        Files.delete(ballast);
        awaitWritable(store.keyspace("rows"));
      }
      escape(store -> store.dropKeyspace("old"));
      escape(store -> store.keyspace("old").deleteRange(Range.all()));
    }

    /** Frees a keyspace with no byte free, in the store that met the full disk and in the next. */
    private void escape(Consumer<Store> wayOut) throws Exception {
      for (boolean reopens : List.of(false, true)) {
        Store store = Store.open(directory, options);
        Keyspace old = store.keyspace("old");
        for (int row = 0; row < 1500; row++) {
          byte[] noise = new byte[1000];
          new Random(row).nextBytes(noise);
          old.put(Rows.key(row), noise);
        }
        store.flush();
        store.awaitCompaction();
        fillDisk();
        writeUntilRefused(store.keyspace("rows"));
        if (reopens) {
          store.close();
          fillDisk();
          store = Store.open(directory, options);
        }
        fillDisk();
        wayOut.accept(store);
        while (ballast.toFile().getUsableSpace() < 1_000_000) {
          Thread.sleep(10);
        }
        awaitWritable(store.keyspace("rows"));
        assertThat(Rows.versions(store.keyspace("old"))).isEmpty();
        check(store.keyspace("rows"));
        store.close();
        Files.delete(ballast);
      }
    }

    private void fillDisk() {
      assertThatIOException()
          .isThrownBy(() ->
              Files.write(
                  ballast,
                  new byte[DISK_BYTES],
                  StandardOpenOption.CREATE,
                  StandardOpenOption.APPEND));
    }

    private void writeUntilRefused(Keyspace rows) {
      assertThatThrownBy(() -> write(rows, DISK_BYTES / 100)).isInstanceOf(DiskFullException.class);
    }

    private void awaitWritable(Keyspace rows) throws InterruptedException {
      while (true) {
        try {
          write(rows, 1);
          return;
        } catch (DiskFullException notYet) {
          Thread.sleep(10);
        }
      }
    }

    private void write(Keyspace rows, int count) {
      for (int i = 0; i < count; i++, next++) {
        rows.put(Rows.key(next), Rows.value(next, 1, 1000));
        acknowledged.put(next, 1L);
      }
    }

    /** The refused write has not been acknowledged, and may have had any outcome. */
    private void check(Keyspace rows) {
      NavigableMap<Long, Long> found = Rows.versions(rows);
      found.remove(next);
      assertThat(found).isEqualTo(acknowledged);
    }
  }
}
