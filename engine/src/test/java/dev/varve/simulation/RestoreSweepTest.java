package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Store;
import dev.varve.backup.Backups;
import dev.varve.error.StoreException;
import dev.varve.options.Options;
import dev.varve.testing.ObjectStore;
import dev.varve.testing.TinyStores;
import dev.varve.testing.fs.Interceptor.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A restore is all or nothing, wherever it crashes or its disk fails. */
@ExtendWith(QuietWarnings.class)
@TinyStores
class RestoreSweepTest {
  private static final Path TARGET = Path.of("/restored/store");

  private final Backups backups = Backups.at(new ObjectStore().root());
  private Contents expected;

  @BeforeEach
  void backUpAReaderWithTablesAndALog() {
    Host host = new Host(1);
    try (Store store = host.open(host.equip(Tour.Route.BLOBS.options()))) {
      store.keyspace("a").put(Text.bytes("long"), new byte[400]);
      store.flush();
      store.keyspace("b").put(Text.bytes("logged"), new byte[4]);
      expected = Contents.readFrom(store);
      try (Store reader = host.openBeside()) {
        backups.take(reader);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void afterACrashItIsWholeOrCanBeRepeated(Crash crash) {
    Host host = new Host(2);
    List<Host> images = new ArrayList<>();
    host.faults.observe(operation -> {
      if (operation.mutating()) {
        images.add(host.after(crash));
      }
    });
    restore(host);

    assertThat(images).hasSizeGreaterThan(15);
    for (Host image : images) {
      if (!image.files.disk().files().contains(TARGET.resolve("varve.manifest"))) {
        if (image.files.disk().files().stream().anyMatch(FileRules::holdsRows)) {
          assertThatThrownBy(() -> image.open(TARGET, Options.defaults()))
              .hasMessageContaining("restore that has not finished");
        }
        restore(image);
      }
      check(image);
    }
    check(host.after(Crash.POWER_LOSS_KEEPING_NOTHING));
  }

  @ParameterizedTest
  @EnumSource(names = {"FAIL_BEFORE", "NO_SPACE"})
  void afterAFailureNothingIsLeft(Outcome outcome) {
    int failures = 0;
    for (int skipped = 0; ; skipped++) {
      Host host = new Host(3);
      host.faults.failIo(Faults.NEEDS_SPACE, skipped, 1, outcome);
      try {
        restore(host);
        if (host.faults.strikes() == 0) {
          break;
        }
      } catch (StoreException e) {
        host.faults.requireExplained(e);
        assertThat(host.files.disk().files()).as("after a fault at %d", skipped).isEmpty();
        failures++;
        host.faults.rules.reset(0, false); // The next files have the same names.
        restore(host);
      }
      host.assertNothingHeld();
      check(host);
    }
    assertThat(failures).isGreaterThan(15);
  }

  private void restore(Host host) {
    host.restore(backups, backups.list().getLast(), TARGET);
  }

  private void check(Host host) {
    try (Store store = host.open(TARGET, host.equip(Options.defaults().mustExist()))) {
      assertThat(Contents.readFrom(store)).isEqualTo(expected);
      store.verify();
    }
  }
}
