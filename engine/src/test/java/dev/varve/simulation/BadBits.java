package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Seams;
import dev.varve.error.CorruptionException;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.version.Edit;
import dev.varve.internal.write.LogManager;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.spi.StoreEvent;
import dev.varve.spi.StoreListener;
import dev.varve.testing.fs.Disk;
import dev.varve.testing.fs.Survival;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The steps of a simulation in which a bit flips, and the store must say so. */
final class BadBits {
  private BadBits() {}

  /** A bit of some file flips on the device and not in the page cache, until it has been found. */
  static String rotOnDevice(ModelledStore subject, Inputs inputs) {
    subject.heal();
    assertThat(subject.makeDurable(subject.store()::sync)).isTrue();
    StoreDirectory directory = subject.engine().tables.directory();
    ReadView view = subject.engine().views.current();
    List<Path> files = view.tables().files().stream().map(LiveFile::path).toList();
    Path log = directory.file(StoreDirectory.Numbered.LOG, view.active().logNumber());
    Path file =
        files.isEmpty() || inputs.chance(0.5)
            ? inputs.oneOf(directory.manifest(), log)
            : files.get(inputs.below(files.size()));
    Disk disk = subject.host.files.disk();
    long end = file.equals(log) ? logManager(subject).log().end().end() : dataEnd(subject, file);
    long position = inputs.seed() >>> 1;
    int bit = inputs.below(Byte.SIZE);
    subject.host.files.setDirectAlignment(inputs.oneOf(512, 4096));
    disk.rot(file, position % end, bit);
    assertThatThrownBy(subject.store()::verify)
        .isInstanceOfSatisfying(
            CorruptionException.class, damage -> assertThat(damage.file()).isEqualTo(file));
    disk.rot(file, position % end, bit);
    subject.store().verify();
    assertThat(subject.store().stats().damage()).isEmpty();
    return file.toString().substring(file.toString().lastIndexOf('.'));
  }

  /** A manifest that was written into a reserve file ends with zeros, which mean nothing. */
  private static long dataEnd(ModelledStore subject, Path file) {
    AtomicLong end = new AtomicLong();
    if (file.equals(subject.engine().tables.directory().manifest())) {
      subject.engine().installer.whilePaused(end::set);
    }
    return end.get() > 0 ? end.get() : subject.host.files.disk().read(file).length;
  }

  /** In what a kill would leave, the first of two unsynced batches is damaged. */
  static String tearLog(ModelledStore subject, Inputs inputs) {
    subject.heal();
    LogManager logManager = logManager(subject);
    Edit.Seal start = logManager.log().end();
    long synced = subject.engine().tables.counters().logSyncs.sum();
    for (int i = 0; i < 2; i++) {
      subject.write(List.of(new Write.Put("a", inputs.key(), "torn")), Durability.PROCESS_CRASH);
    }
    if (!subject.engine().options.hasLog()
        || logManager.log().end().log() != start.log()
        || subject.engine().tables.counters().logSyncs.sum() != synced) {
      return "not both unsynced in one log";
    }
    Path log = subject.engine().tables.directory().file(StoreDirectory.Numbered.LOG, start.log());
    Host next = subject.host.after(Crash.KILL);
    next.faults.clear();
    next.files.setLinksSupported(inputs.chance(0.5));
    next.files.disk().flipBit(log, start.end() + inputs.below(20), inputs.below(Byte.SIZE));
    byte[] content = next.files.disk().read(log);
    for (Options options : List.of(Options.defaults().readOnly(), Options.defaults())) {
      List<String> failures = new ArrayList<>();
      StoreListener listener =
          new StoreListener() {
            @Override
            public void onFailure(StoreEvent event) {
              failures.add(event.description());
            }
          };
      next.open(next.equip(options.withListener(listener))).close();
      assertThat(failures).singleElement().asString().contains(log.toString(), "salvage");
    }
    Disk survivor = next.files.afterPowerLoss(Survival.NONE).disk();
    assertThat(survivor.files())
        .filteredOn(file -> file.toString().endsWith(".dropped"))
        .anyMatch(file -> Arrays.equals(survivor.read(file), content));
    return "reported and kept";
  }

  private static LogManager logManager(ModelledStore subject) {
    return Seams.engine(subject.store()).logManager();
  }
}
