package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.testing.fs.Disk;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The steps of a simulation in which somebody else is at work in the store's directory. */
final class FolderAccidents {
  private static final Path ELSEWHERE = Path.of("/data/moved");

  private FolderAccidents() {}

  /** Leaves a file that is named as those of version 1 are. {@link FileRules} keeps it safe. */
  static String addStranger(ModelledStore subject, Inputs inputs) {
    long nextLog = subject.engine().views.current().active().logNumber() + 1;
    long number =
        inputs.oneOf(20261231L, nextLog, subject.engine().tables.directory().nextFileNumber());
    String name = "%06d.%s".formatted(number, inputs.oneOf("log", "table", "blob", "draft"));
    byte[] content = Text.bytes(inputs.oneOf("", "an audit line"));
    subject.host.files.disk().write(Host.DIRECTORY.resolve(name), content);
    return name;
  }

  /** Moves the directory away for some writes and a flush, with a copy of it at its path. */
  static String swapFolder(ModelledStore subject, Inputs inputs) {
    Disk disk = subject.host.files.disk();
    Map<Path, ByteBuffer> copy = contents(disk);
    disk.move(Host.DIRECTORY, ELSEWHERE);
    for (Path file : copy.keySet()) {
      disk.write(file, disk.read(ELSEWHERE.resolve(Host.DIRECTORY.relativize(file))));
    }
    subject.write(inputs.batch(), Durability.POWER_LOSS);
    boolean flushed = subject.makeDurable(subject.store()::flush);
    subject.checkContents();
    assertThat(contents(disk)).as("the directory that took the path").isEqualTo(copy);
    disk.delete(Host.DIRECTORY);
    disk.move(ELSEWHERE, Host.DIRECTORY);
    return Upkeep.outcome(flushed);
  }

  /**
   * Deletes or replaces the log, the manifest or the lock file. What is acknowledged afterwards
   * must be found, and the store must get well by itself.
   */
  static String displaceFile(ModelledStore subject, Inputs inputs) {
    subject.heal();
    Disk disk = subject.host.files.disk();
    StoreDirectory directory = subject.engine().tables.directory();
    long log = subject.engine().views.current().active().logNumber();
    Path file =
        inputs.oneOf(
            directory.file(StoreDirectory.Numbered.LOG, log),
            directory.manifest(),
            directory.lockFile());
    byte[] older = disk.read(file);
    assertThat(writeDurably(subject, inputs)).isTrue();
    String how = disk.files().contains(file) ? inputs.oneOf("rm", "mv", "cp") : "gone";
    boolean isKept =
        subject.engine().views.current().version().kept().isOn()
            && file.toString().endsWith(".log");
    how = isKept && how.equals("cp") ? "mv" : how; // That would be damage, which verify reports.
    subject.host.faults.disturb();
    // The commits that only a deleted log had are lost to a feed.
    subject.replica = file.toString().endsWith(".log") ? null : subject.replica;
    if (file.equals(directory.lockFile())) {
      // A new lock file and a new manifest are what a restore leaves, so a reader must open again.
      subject.closeOnlooker();
    }
    if (how.equals("rm") || how.equals("mv")) {
      disk.delete(file);
    }
    if (how.equals("mv") || how.equals("cp")) {
      disk.write(file, older);
    }
    boolean acknowledged = writeDurably(subject, inputs);
    if (acknowledged) {
      checkAfterPowerLoss(subject);
    }
    subject.heal();
    assertThat(writeDurably(subject, inputs)).as("writes resume").isTrue();
    checkAfterPowerLoss(subject);
    // The rest of the name is random, and a trace must repeat.
    String extension = file.toString().substring(file.toString().lastIndexOf('.'));
    return how + " " + extension + " " + Upkeep.outcome(acknowledged);
  }

  /** Two restores of one checkpoint go their own ways, and are backed up to one place. */
  static String restoreTwice(ModelledStore subject, Inputs inputs) {
    Path backup = Path.of("/backups", Long.toHexString(inputs.seed()));
    if (!subject.attempt(() -> subject.store().checkpoint(backup))) {
      return "failed";
    }
    Map<Path, ByteBuffer> uploaded = new HashMap<>();
    for (String history : List.of("first", "second")) {
      Host host = subject.host.after(Crash.KILL);
      host.faults.clear();
      try (Store store = host.open(backup, host.equip(Options.defaults()))) {
        store.keyspace("a").put(Text.bytes(history), Text.bytes(history));
        for (Path file : store.checkpoint(Path.of("/next")).immutableFiles()) {
          ByteBuffer content = ByteBuffer.wrap(host.files.disk().read(file));
          assertThat(uploaded.computeIfAbsent(file, _ -> content))
              .as("%s", file)
              .isEqualTo(content);
        }
      }
    }
    return "restored";
  }

  private static boolean writeDurably(ModelledStore subject, Inputs inputs) {
    // A write timeout would refuse the write before it met the accident.
    subject.host.scheduler.runUntilIdle();
    return subject.write(
        List.of(new Write.Put("a", inputs.key(), "synced")), Durability.POWER_LOSS);
  }

  private static void checkAfterPowerLoss(ModelledStore subject) {
    ModelledStore next = subject.after(Crash.POWER_LOSS_KEEPING_NOTHING);
    next.host.faults.clear();
    assertThat(next.open(Options.defaults())).isTrue();
    next.close();
  }

  private static Map<Path, ByteBuffer> contents(Disk disk) {
    return disk.files().stream()
        .filter(file -> file.startsWith(Host.DIRECTORY))
        .collect(Collectors.toMap(file -> file, file -> ByteBuffer.wrap(disk.read(file))));
  }
}
