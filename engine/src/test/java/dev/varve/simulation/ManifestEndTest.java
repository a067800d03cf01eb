package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.options.Options;
import dev.varve.testing.fs.Disk;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestEndTest {
  /** A store that keeps changes ends each edit with a mark, whose loss leaves the same version. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void verifyFindsDamageInTheLastRecords(boolean keepsChanges) {
    Host host = new Host(1);
    Options options = Options.defaults();
    try (Store store = host.open(keepsChanges ? options.withChangeRetention(1 << 20) : options)) {
      store.keyspace("a");
      Path manifest = Host.DIRECTORY.resolve("varve.manifest");
      Disk disk = host.files.disk();
      int length = disk.read(manifest).length;
      for (int position = length - 64; position < length; position++) {
        disk.flipBit(manifest, position, 0);
        assertThatThrownBy(store::verify, "byte %d of %d", position, length)
            .isInstanceOfSatisfying(
                CorruptionException.class, damage -> assertThat(damage.file()).isEqualTo(manifest));
        disk.flipBit(manifest, position, 0);
      }
      store.verify();
    }
  }
}
