package dev.varve.testing.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.varve.io.FileSystem.Mode;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HardLinkTest extends SimulationFixture {
  @Test
  void isDurableOnlyOnceItsOwnDirectoryIsSynced() throws IOException {
    put(A, "x");
    fs.disk().createDirectories(B);
    fs.link(A, B.resolve("c"));
    fs.syncDirectory(ROOT);
    assertThat(crashStates())
        .containsExactlyInAnyOrder(Map.of("a", "x"), Map.of("a", "x", "c", "x"));
    fs.syncDirectory(B);
    assertThat(crashStates()).containsExactly(Map.of("a", "x", "c", "x"));
  }

  @Test
  void namesOfOneFileAreKeptOrLostApart() throws IOException {
    put(A, "x");
    fs.link(A, B);
    fs.delete(A);
    assertThat(crashStates())
        .containsExactlyInAnyOrder(
            Map.of(), Map.of("a", "x"), Map.of("b", "x"), Map.of("a", "x", "b", "x"));
  }

  @Test
  void sharesContentAndSpaceThroughACrash() throws IOException {
    write(create(A), 0, "xyz");
    fs.setCapacity(3);
    fs.link(A, B);
    fs.syncDirectory(ROOT);
    assertThat(crashStates())
        .hasSizeGreaterThan(1)
        .allMatch(state -> state.get("a").equals(state.get("b")));

    for (Path name : new Path[] {A, B}) {
      SimulatedFileSystem next = fs.copy().afterPowerLoss(Survival.ALL);
      next.disk().flipBit(name, 0, 0);
      assertThat(contents(next)).isEqualTo(Map.of("a", "yyz", "b", "yyz"));
      next.delete(name);
      assertThat(next.disk().usedBytes()).isEqualTo(3);
    }
    assertThat(fs.disk().usedBytes()).isEqualTo(3);
  }

  @Test
  void aReaderOfTheLinkCanSyncWhatAnotherWrote() throws IOException {
    write(create(A), 0, "x");
    fs.link(A, B);
    try (OpenFile reader = fs.open(B, Mode.READ)) {
      reader.sync();
    }
    assertThat(contents(fs.afterPowerLoss(Survival.NONE))).isEqualTo(Map.of("a", "x"));
  }

  @Test
  void canBeMadeToFailAsAcrossDevices() {
    put(A, "x");
    fs.setLinksSupported(false);
    assertThatIOException().isThrownBy(() -> fs.link(A, B)).withMessageContaining("cross-device");
    assertThat(fs.disk().files()).containsExactly(A);
  }
}
