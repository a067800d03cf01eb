package dev.varve.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Store;
import dev.varve.error.StoreLockedException;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One writer at a time, whichever of the two file systems each process uses. */
class LockTest {
  private static final String HOLDING = "holding";

  @TempDir Path folder;

  /** A POSIX lock would be lost when the refused open closed its descriptor. */
  @Test
  void aRefusedOpenLeavesTheFirstLockInPlace() throws Exception {
    Path directory = folder.resolve("store");
    try (Store store = Store.open(directory)) {
      assertLocked(directory);
      assertLocked(Files.createSymbolicLink(folder.resolve("link"), directory));
      for (String access : List.of(ChildJvm.NATIVE_ACCESS, ChildJvm.NO_NATIVE_ACCESS)) {
        assertThat(ChildJvm.run(ChildJvm.command(List.of(access), Holder.class, directory)))
            .contains(directory + " is already open");
      }
      store.keyspace("rows").put(Rows.key(1), Rows.value(1, 1, 0));
    }
    try (Store store = Store.open(directory)) {
      assertThat(Rows.versions(store.keyspace("rows"))).containsOnlyKeys(1L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {ChildJvm.NATIVE_ACCESS, ChildJvm.NO_NATIVE_ACCESS})
  void anotherProcessHoldsTheLockUntilItIsKilled(String access) throws Exception {
    try (ChildJvm child = new ChildJvm(ChildJvm.command(List.of(access), Holder.class, folder))) {
      child.awaitLine(HOLDING);
      assertLocked(folder);
    }
    try (Store store = Store.open(folder)) {
      assertThat(Rows.versions(store.keyspace("rows"))).containsOnlyKeys(2L);
    }
  }

  private static void assertLocked(Path directory) {
    assertThatThrownBy(() -> Store.open(directory))
        .isInstanceOf(StoreLockedException.class)
        .hasMessageContaining(directory.toString());
  }

  /** Keeps the store open for as long as the test lives. */
  static final class Holder {
    public static void main(String[] args) throws IOException {
      Path directory = Path.of(args[0]);
      try (Store store = Store.open(directory)) {
        store.keyspace("rows").put(Rows.key(2), Rows.value(2, 1, 0));
        assertLocked(directory);
        System.out.println(HOLDING);
        System.in.read();
      } catch (StoreLockedException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
