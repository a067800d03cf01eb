package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A read-only open changes no file, and keeps nobody out. */
class ReadOnlyTest extends Scenario {
  private static final int ROW_COUNT = 200;

  /** A store that was killed with half of its rows in a table and half in the log. */
  private Path crashed;

  @BeforeEach
  void crash() throws IOException {
    open(options);
    fill(ROW_COUNT / 2, 100);
    store.flush();
    fill(ROW_COUNT, 100);
    store.sync();
    crashed = Folders.copy(directory(), folder.resolve("crashed"));
    store.close();
  }

  @ParameterizedTest
  @EnumSource
  void noFileChanges(ReadMode mode) throws IOException {
    Files.writeString(crashed.resolve("999999.table"), "what a writer would delete");
    for (Path directory : List.of(directory(), crashed)) {
      List<String> before = Folders.fingerprint(directory);
      try (Store reader = Store.open(directory, options.withReadMode(mode).readOnly())) {
        check(reader);
      }
      assertThat(Folders.fingerprint(directory)).isEqualTo(before);
    }
  }

  @Test
  void everyWriteThrows() throws IOException {
    List<String> before = Folders.fingerprint(crashed);
    Store reader = open(crashed, options.readOnly());
    Keyspace space = reader.keyspace(ROWS);
    List<Runnable> writes =
        List.of(
            () -> space.put(key(1), key(1)),
            () -> space.delete(key(1)),
            () -> space.deleteRange(Range.all()),
            () -> space.compact(Range.all()),
            () -> space.ingest(List.of()),
            () -> reader.write(new Batch().delete(space, key(1))),
            () -> reader.transact(transaction -> transaction.delete(space, key(1))),
            () -> reader.keyspace("new"),
            () -> reader.dropKeyspace(ROWS),
            reader::flush);

    assertThat(writes)
        .allSatisfy(write ->
            assertThatIllegalStateException()
                .isThrownBy(write::run)
                .withMessageContaining("read-only"));
    check(reader);
    assertThat(Folders.fingerprint(crashed)).isEqualTo(before);
  }

  @Test
  void itsStatsAndItsCheckpointIncludeTheLog() {
    Store reader = open(crashed, options.readOnly());

    check(open(reader.checkpoint(folder.resolve("copy")).directory(), options));
    assertThat(reader.stats().diskBytes())
        .isGreaterThan(Folders.sizeBytes(crashed, ".table") + ROW_COUNT * 100);
  }

  @ParameterizedTest
  @ValueSource(strings = {ChildJvm.NATIVE_ACCESS, ChildJvm.NO_NATIVE_ACCESS})
  void readersAndAWriterOfTwoProcessesOpenInAnyOrder(String access) throws Exception {
    List<String> command = ChildJvm.command(List.of(access), Reader.class, crashed, "stay");
    try (ChildJvm child = new ChildJvm(command)) {
      child.awaitLine("read");
      try (Store reader = Store.open(crashed, options.readOnly())) {
        check(reader);
      }
      open(crashed, options).keyspace(ROWS).compact(Range.all());
    }

    check(open(crashed, options.readOnly()));
    assertThat(ChildJvm.run(ChildJvm.command(List.of(access), Reader.class, crashed)))
        .endsWith("read");
  }

  /** The medium is a small file system that only the child process can see. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "mount -o remount,bind,ro \"$0\" && ! touch \"$0/probe\"",
        "! cat /dev/zero > \"$0/ballast\""
      })
  void worksOnReadOnlyAndFullMedia(String spoil) throws Exception {
    Path medium = Files.createDirectory(folder.resolve("medium"));
    String script =
        "mount -t tmpfs -o size=16m tmpfs \"$0\" && cp -R \"$0/../crashed\" \"$0\" && "
            + spoil
            + " && exec \"$@\"";
    List<String> onMedium = List.of("unshare", "-r", "-m", "sh", "-c", script, medium.toString());
    assumeTrue(
        ChildJvm.succeeds(ChildJvm.behind(onMedium, List.of("true"))),
        "This machine does not let the tests mount a tmpfs");

    List<String> reader = ChildJvm.command(Reader.class, medium.resolve("crashed"));
    assertThat(ChildJvm.run(ChildJvm.behind(onMedium, reader))).endsWith("\nread");
  }

  private static void check(Store reader) {
    assertThat(versions(reader.keyspace(ROWS))).hasSize(ROW_COUNT);
    reader.verify();
  }

  /** Reads through two opens. Given a second argument, it keeps one until it is killed. */
  static final class Reader {
    public static void main(String[] args) throws IOException {
      Options readOnly = Options.defaults().readOnly();
      try (Store first = Store.open(Path.of(args[0]), readOnly)) {
        try (Store second = Store.open(Path.of(args[0]), readOnly)) {
          check(second);
        }
        check(first);
        System.out.println("read");
        if (args.length > 1) {
          System.in.read();
        }
      }
    }
  }
}
