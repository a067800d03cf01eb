package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.ManifestWriter;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.WriteAheadLog;
import dev.varve.io.Platform;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.TinyStores;
import dev.varve.testing.fs.Operation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Large numbers, many files and a slow disk. */
@ExtendWith(QuietWarnings.class)
@TinyStores
class ExtremesTest {
  private final ModelledStore subject = new ModelledStore(1, EnumSet.noneOf(Event.class));
  private final Host host = subject.host;

  @ParameterizedTest
  @ValueSource(longs = {1L << 31, 1L << 32})
  void sequenceAndFileNumbersCrossAPowerOfTwo(long boundary) throws IOException {
    craftEmptyStore(boundary - 40, boundary - 8, boundary - 5);
    Inputs inputs =
        new Inputs(boundary, new Inputs.Shape(30, 100, 0, false, new Inputs.Mix(0.05, 0.2, 0)), 0);
    subject.open(Tour.OPTIONS);
    subject.createKeyspace("a");
    assertThat(numbersInUse()).allMatch(number -> number < boundary);
    Handles handles = new Handles(subject);
    for (int round = 0; round < 30; round++) {
      subject.write(inputs.batch(), Durability.POWER_LOSS);
      if (round < 4) {
        handles.openSnapshot(inputs); // They keep versions from both sides in the same tables.
      }
      Upkeep.stepWorkers(subject, inputs);
      Readers.get(subject, handles.source(inputs), inputs);
      Readers.scan(subject, handles.source(inputs), inputs.span());
      ModelledStore crashed = subject.after(Crash.POWER_LOSS_KEEPING_SOME);
      assertThat(crashed.open(Tour.OPTIONS)).isTrue();
      crashed.close();
    }
    subject.store().keyspace("a").compact(Range.all());
    Readers.scan(subject, handles.source(inputs), inputs.span());
    subject.store().verify();
    assertThat(numbersInUse()).allMatch(number -> number > boundary);
    subject.close();
    assertThat(subject.open(Tour.OPTIONS)).isTrue();
    subject.close();
  }

  /** {@link FileRules} objects if a number comes again. */
  @Test
  void tableNumbersGoOnRisingAfterEveryTableHasGone() {
    for (int life = 0; life < 2; life++) {
      subject.open(Tour.OPTIONS);
      for (Write write : List.of(new Write.Put("a", "key", ""), new Write.Delete("a", "key"))) {
        subject.write(write);
        subject.store().keyspace("a").compact(Range.all());
      }
      assertThat(subject.store().stats().levels()).isEmpty();
      subject.close();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BUFFERED", "MAPPED"})
  void twoThousandTablesWorkWithin256Descriptors(ReadMode mode) {
    host.files.setDescriptorLimit(256);
    host.announceDescriptorLimit(256);
    Tuning tuning = Tuning.defaults().withTableBytes(256).withBlockBytes(64);
    // The adaptive layout would spare the tables that this is to rewrite.
    KeyspaceOptions fixed = KeyspaceOptions.defaults().withLayout(Layout.hybrid());
    Options options =
        Options.defaults().withReadMode(mode).withTuning(tuning).withKeyspace("a", fixed);
    SplittableRandom random = new SplittableRandom(1);
    List<Write.Put> rows = new ArrayList<>();
    for (int i = 0; i < 4200; i++) {
      byte[] value = new byte[300];
      random.nextBytes(value);
      rows.add(new Write.Put("a", "key" + i, Text.of(value)));
    }
    subject.open(options);
    subject.write(List.copyOf(rows), Durability.PROCESS_CRASH);
    subject.store().flush();
    assertThat(subject.engine().views.current().tables().all()).hasSizeGreaterThan(2000);

    Keyspace keyspace = subject.store().keyspace("a");
    for (Write.Put row : rows) {
      assertThat(Text.of(keyspace.get(Text.bytes(row.key())))).isEqualTo(row.row().value());
    }
    subject.checkContents();
    assertThat(host.files.openDescriptors() + host.files.openMappings())
        .as("half of the limit is left to the application")
        .isLessThan(140);
    subject.write(List.of(rows.getFirst(), rows.get(999)), Durability.PROCESS_CRASH);
    subject.store().flush();
    keyspace.compactRecent();
    assertThat(subject.store().stats().compactionBytesRead()).isGreaterThan(2000 * 300);
    subject.close();
    assertThat(subject.open(options)).isTrue();
    subject.close();
  }

  @Test
  void aSlowDiskSlowsWritesDownAndTheStatisticsShowIt() {
    subject.open(Tour.OPTIONS);
    slowDownTableSyncs();
    for (int i = 0; i < 100; i++) {
      assertThat(subject.write(row(i))).isTrue();
    }
    assertThat(subject.store().stats().stallTime()).isGreaterThanOrEqualTo(Duration.ofSeconds(5));
    subject.checkContents();
    subject.close();
  }

  /** The model holds a write that timed out to be absent, both now and after the reopen. */
  @Test
  void aWriteThatTimesOutOnASlowDiskIsNotApplied() {
    subject.open(Tour.OPTIONS.withWriteTimeout(Duration.ofSeconds(1)));
    slowDownTableSyncs();
    List<Boolean> outcomes = IntStream.range(0, 100).mapToObj(i -> subject.write(row(i))).toList();
    assertThat(outcomes).containsSequence(true, false).containsSequence(false, true);
    subject.checkContents();
    ModelledStore killed = subject.after(Crash.KILL);
    assertThat(killed.open(Tour.OPTIONS)).isTrue();
    killed.close();
    subject.close();
  }

  private void slowDownTableSyncs() {
    host.faults.observe(operation -> {
      if (operation.kind() == Operation.Kind.SYNC
          && operation.path().toString().endsWith(".table")) {
        host.scheduler.advance(Duration.ofSeconds(5));
      }
    });
  }

  private static Write row(int number) {
    return new Write.Put("a", "key" + number, "v".repeat(200));
  }

  private List<Long> numbersInUse() {
    ReadView view = subject.engine().views.current();
    return List.of(
        view.sequence(),
        view.active().logNumber(),
        subject.engine().tables.directory().nextFileNumber());
  }

  /** Writes the manifest and log of a store that has had a long life and lost all its rows. */
  private void craftEmptyStore(long lastSequence, long nextFile, long log) throws IOException {
    long storeId = 7;
    Edit.Flushed flushed = new Edit.Flushed(lastSequence, log);
    Edit edit = Edit.of(new Edit.Identity(storeId, nextFile, 0), flushed);
    host.files.disk().createDirectories(Host.DIRECTORY);
    StoreDirectory directory = new StoreDirectory(host.files, Host.DIRECTORY);
    directory.open();
    directory.names().belongTo(storeId);
    try (directory;
        PagePool pool = new PagePool(Platform.allocator(), 16 << 20);
        WriteAheadLog first =
            new WriteAheadLog(directory, pool, new Counters(), host.scheduler, storeId, flushed);
        ManifestWriter manifest = new ManifestWriter(directory, pool, 0)) {
      first.finish();
      manifest.replace(Version.empty(storeId).apply(edit));
    }
  }
}
