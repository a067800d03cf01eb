package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The reserve cannot be used up by deletes that free nothing, nor harm a copy that shares it. */
@ExtendWith(QuietWarnings.class)
class ReserveTest {
  private final Host host = new Host(1);

  @Test
  void noNumberOfSmallDeletesAndReopensBlocksTheWayOut() {
    fill();
    host.faults.keepDiskFull();
    int accepted = 0;
    for (int open = 0; open < 10; open++) {
      try (Store store = host.open(Tour.OPTIONS)) {
        for (int delete = 0; delete < 100; delete++) {
          store.keyspace("a").deleteRange(Range.prefix(Text.bytes("none " + accepted + "!")));
          accepted++;
        }
      } catch (DiskFullException refused) {
        assertThat(refused).hasMessageContaining("cover a whole table");
      }
    }
    assertThat(accepted).isBetween(300, 999);
    assertWayOut(Host.DIRECTORY);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void aMomentOfRoomDoesNotGiveTheReserveAway(int earlierReplacements) {
    fill();
    host.faults.keepDiskFull();
    IntStream.range(0, earlierReplacements).forEach(_ -> deleteNothingInANewOpen());
    host.faults.clear();
    host.faults.fillDisk(2000);
    host.faults.observe(it -> {
      if (it.kind() == Operation.Kind.RENAME && it.path().endsWith("varve.manifest")) {
        host.faults.keepDiskFull();
      }
    });
    IntStream.range(0, 20).forEach(_ -> deleteNothingInANewOpen());
    assertWayOut(Host.DIRECTORY);
  }

  @Test
  void aWriterThatNeverWaitsGetsPastAFullLevel0() {
    Options options = Options.defaults().withWriteTimeout(Duration.ZERO);
    try (Store store = host.open(options)) {
      Keyspace rows = store.keyspace("a");
      host.scheduler.pause(Scheduler.Lane.LEVEL_0);
      host.scheduler.pause(Scheduler.Lane.COMPACTION);
      for (int run = 0; run < LayoutPolicy.maxLevel0Runs(rows.options().layout()); run++) {
        rows.put(Text.bytes("row"), new byte[run]);
        store.flush();
      }
      host.faults.fillDisk(0);
      host.scheduler.resume(Scheduler.Lane.LEVEL_0);
      host.scheduler.resume(Scheduler.Lane.COMPACTION);
      host.scheduler.runUntilIdle();

      assertThat(catchThrowable(() -> rows.put(Text.bytes("row"), new byte[1])))
          .isInstanceOf(DiskFullException.class);
      rows.deleteRange(Range.all());
      assertThat(rows.get(Text.bytes("row"))).isNull();
    }
  }

  @Test
  void aCheckpointBringsItsReserve() {
    Path copy = Path.of("/copy");
    fill();
    try (Store store = host.open(Tour.OPTIONS)) {
      store.checkpoint(copy);
    }
    host.faults.keepDiskFull();
    assertWayOut(copy);
  }

  @Test
  void aCopyMadeOfLinksKeepsItsManifest() throws IOException {
    Path copy = Path.of("/copy");
    fill();
    host.faults.keepDiskFull();
    Path shared = copy.resolve("varve.manifest");
    IntStream.range(0, 3).forEach(_ -> deleteNothingInANewOpen());
    host.files.createDirectory(copy);
    host.files.link(Host.DIRECTORY.resolve("varve.manifest"), shared);
    byte[] expected = host.files.disk().read(shared);
    deleteNothingInANewOpen();
    var _ =
        catchThrowable(this::deleteNothingInANewOpen); // It finds only the shared file in reserve.
    assertThat(host.files.disk().read(shared)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void withoutLinkCountsFailedReplacementsLeaveTheManifestWhole(int earlierReplacements) {
    fill();
    host.faults.keepDiskFull();
    IntStream.range(0, earlierReplacements).forEach(_ -> deleteNothingInANewOpen());
    host.files.setLinkCountsSupported(false);
    host.faults.failIo(
        it -> it.kind() == Operation.Kind.RENAME && it.path().endsWith("varve.manifest"),
        0,
        Faults.FOR_GOOD,
        Outcome.FAIL_BEFORE);
    Path manifest = Host.DIRECTORY.resolve("varve.manifest");
    byte[] expected = host.files.disk().read(manifest);

    for (int attempt = 0; attempt < 3; attempt++) {
      assertThat(catchThrowable(this::deleteNothingInANewOpen)).isInstanceOf(StoreException.class);
      assertThat(host.files.disk().read(manifest)).startsWith(expected);
    }
  }

  @Test
  void withoutLinkCountsThereIsStillAWayOut() {
    host.files.setLinkCountsSupported(false);
    fill();
    host.faults.fillDisk(0);
    assertWayOut(Host.DIRECTORY);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void theSpaceForAFlushWithoutALogGoesToNothingElse(int seed) {
    Host own = new Host(seed);
    Options options =
        Options.defaults().withoutLog().withTuning(Tuning.defaults().withTableBytes(16 << 10));
    Random random = new Random(seed);
    try (Store store = own.open(options)) {
      own.scheduler.pause(Scheduler.Lane.LEVEL_0);
      for (int run = 0; run < 7; run++) {
        store.flush();
        for (int row = 0; row < 500; row++) {
          byte[] value = new byte[2000];
          random.nextBytes(value);
          store.keyspace("c").put(Text.bytes("row " + random.nextInt()), value);
        }
      }
      own.faults.fillDisk(0);
      own.scheduler.resume(Scheduler.Lane.LEVEL_0);
      store.dropKeyspace("c");
      assertThat(store.stats().levels()).isEmpty();
    }
  }

  private void deleteNothingInANewOpen() {
    try (Store store = host.open(Tour.OPTIONS)) {
      store.keyspace("a").deleteRange(Range.prefix(Text.bytes("none")));
    }
  }

  private void fill() {
    try (Store store = host.open(Tour.OPTIONS)) {
      for (String name : List.of("a", "b")) {
        store.keyspace(name).put(Text.bytes("row"), new byte[100]);
      }
      store.flush();
    }
  }

  private void assertWayOut(Path directory) {
    try (Store store = host.open(directory, Tour.OPTIONS)) {
      store.keyspace("a").deleteRange(Range.all());
    }
    try (Store store = host.open(directory, Tour.OPTIONS)) {
      store.dropKeyspace("b");
    }
    assertThat(host.files.disk().files())
        .noneMatch(file -> file.startsWith(directory) && FileRules.holdsRows(file));
  }
}
