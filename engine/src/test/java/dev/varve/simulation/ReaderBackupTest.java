package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Store;
import dev.varve.backup.Backups;
import dev.varve.error.StoreException;
import dev.varve.options.Options;
import dev.varve.testing.ObjectStore;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A backup that is taken from a reader has only durable writes. */
@ExtendWith(QuietWarnings.class)
class ReaderBackupTest {
  private final Host host = new Host(1);
  private final Backups backups = Backups.at(new ObjectStore().root());

  @Test
  void aPowerLossTakesBackNothingThatItHas() {
    try (Store store = host.open(Options.defaults())) {
      store.keyspace("c").put(Text.bytes("row"), new byte[4]);
      try (Store reader = host.openBeside()) {
        assertThat(backups.take(reader).sequence()).isEqualTo(1);
      }

      try (Store survivor = host.after(Crash.POWER_LOSS_KEEPING_NOTHING).open(Options.defaults())) {
        assertThat(survivor.sequence()).isEqualTo(1);
      }
    }
  }

  @Test
  void itFailsIfTheLogCannotBeSynced() {
    try (Store store = host.open(Options.defaults().withChangeRetention(1 << 20))) {
      store.keyspace("c").put(Text.bytes("row"), new byte[4]);
      try (Store reader = host.openBeside()) {
        host.faults.failIo(it -> it.kind() == Operation.Kind.SYNC, 0, 1, Outcome.FAIL_BEFORE);

        assertThatThrownBy(() -> backups.take(reader)).isInstanceOf(StoreException.class);
      }
    }
    assertThat(backups.list()).isEmpty();
  }
}
