package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A checkpoint beside what it must hold.
 *
 * @param isPromised false while it is being made: a crash may then leave it with no manifest
 */
record Backup(Path directory, Contents contents, Set<String> keyspaces, boolean isPromised) {
  static String take(ModelledStore subject, Inputs inputs) {
    return take(subject, inputs.chance(0.5), inputs);
  }

  /** Makes a checkpoint, which is checked after a power loss now and again at the next open. */
  static String take(ModelledStore subject, boolean byLink, Inputs inputs) {
    Host host = subject.host;
    Path directory = Path.of("/backups", Long.toHexString(inputs.seed()));
    Contents contents = subject.history.current();
    Set<String> names = subject.store().keyspaceNames();
    long strikes = host.faults.strikes();
    List<Path> listed = new ArrayList<>();
    host.files.setLinksSupported(byLink);
    host.backup = new Backup(directory, contents, names, false);
    if (!subject.attempt(() -> listed.addAll(subject.store().checkpoint(directory).files()))) {
      host.backup = null;
      // With one fault alone, nothing has kept the store from clearing up.
      if (host.faults.strikes() <= strikes + 1 && !host.faults.isHalted()) {
        assertThat(filesIn(host, directory)).as("the remains of a failed checkpoint").isEmpty();
      }
      subject.note(true, Event.CHECKPOINT_FAILED);
      return "failed";
    }
    assertThat(filesIn(host, directory)).containsExactlyInAnyOrderElementsOf(listed);
    host.backup = new Backup(directory, contents, names, true);
    host.backup.check(host, Crash.POWER_LOSS_KEEPING_NOTHING);
    subject.note(true, byLink ? Event.CHECKPOINT_BY_LINK : Event.CHECKPOINT_BY_COPY);
    return byLink ? "by link" : "by copy";
  }

  /** Opens what a crash would leave of it. */
  void check(Host host, Crash crash) {
    Path manifest = new StoreDirectory(host.files, directory).manifest();
    if (isPromised || host.files.disk().files().contains(manifest)) {
      Host next = host.after(crash);
      next.faults.clear();
      try (Store store = next.open(directory, next.equip(Options.defaults().mustExist()))) {
        assertThat(store.keyspaceNames()).isEqualTo(keyspaces);
        assertThat(Contents.readFrom(store).differencesFrom(contents.at(next.time.now())))
            .as("a checkpoint")
            .isEmpty();
        store.verify();
      }
    }
  }

  private static List<Path> filesIn(Host host, Path directory) {
    return host.files.disk().files().stream().filter(file -> file.startsWith(directory)).toList();
  }
}
