package dev.varve.testing.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.varve.io.FileSystem.Mode;
import dev.varve.io.OpenFile;
import dev.varve.testing.fs.Interceptor.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PowerLossTest extends SimulationFixture {
  private static final String OLD = "o".repeat(512);
  private static final String NEW = "n".repeat(512);

  @Test
  void keepsAnySubsetOfUnsyncedSectors() throws IOException {
    OpenFile file = create(A);
    write(file, 0, OLD + OLD);
    file.sync();
    write(file, 0, NEW + NEW);

    assertThat(text(fs.afterPowerLoss(Survival.NONE), A)).isEqualTo(OLD + OLD);
    assertThat(text(fs.afterPowerLoss(Survival.ALL), A)).isEqualTo(NEW + NEW);
    assertThat(crashStates())
        .extracting(state -> state.get("a"))
        .containsExactlyInAnyOrder(OLD + OLD, OLD + NEW, NEW + OLD, NEW + NEW);
    file.sync();
    assertThat(crashStates()).containsExactly(Map.of("a", NEW + NEW));
  }

  @Test
  void keepsSizesApartFromData() throws IOException {
    OpenFile file = create(A);
    write(file, 0, "x");
    write(file, 1, "y");
    assertThat(crashStates())
        .extracting(state -> state.get("a"))
        .containsExactlyInAnyOrder("", "\0", "x", "\0\0", "x\0", "xy");
  }

  @Test
  void truncatedBytesReturnOnlyUntilTheSync() throws IOException {
    OpenFile file = create(A);
    write(file, 0, "xyz");
    file.sync();
    file.truncate(1);
    assertThat(text(fs.afterPowerLoss(Survival.NONE), A)).isEqualTo("xyz");
    file.allocate(0, 3);
    file.sync();
    assertThat(crashStates()).containsExactly(Map.of("a", "x\0\0"));
  }

  @Test
  void aSyncedFileNeedsEveryDirectoryAboveItSynced() throws IOException {
    Path path = B.resolve("a");
    fs.createDirectory(B);
    OpenFile file = fs.open(path, Mode.CREATE);
    write(file, 0, "x");
    file.sync();
    SimulatedFileSystem onlyParentSynced = fs.copy();
    onlyParentSynced.syncDirectory(ROOT);
    assertThat(contents(onlyParentSynced.afterPowerLoss(Survival.NONE))).isEmpty();
    fs.syncDirectory(B);
    assertThat(contents(fs.afterPowerLoss(Survival.NONE))).isEmpty();
    fs.syncDirectory(ROOT);
    assertThat(crashStates()).containsExactly(Map.of("a", "x"));
  }

  @Test
  void aRenameIsAtomicButUnorderedWithOtherChanges() throws IOException {
    put(A, "new");
    put(B, "old");
    put(ROOT.resolve("c"), "");
    fs.rename(A, B);
    fs.delete(ROOT.resolve("c"));
    assertThat(crashStates())
        .containsExactlyInAnyOrder(
            Map.of("a", "new", "b", "old", "c", ""),
            Map.of("a", "new", "b", "old"),
            Map.of("b", "new", "c", ""),
            Map.of("b", "new"));
  }

  @Test
  void aRenameDoesNotSyncTheData() throws IOException {
    put(B, "old");
    write(fs.open(A, Mode.CREATE), 0, "new");
    fs.rename(A, B);
    fs.syncDirectory(ROOT);
    assertThat(contents(fs.afterPowerLoss(Survival.NONE))).isEqualTo(Map.of("b", ""));
  }

  @Test
  void aFailedSyncLeavesDataReadableButNeverDurable() throws IOException {
    OpenFile file = create(A);
    write(file, 0, "lost");
    fs.setInterceptor(Interceptor.at(fs.operationCount(), Outcome.FAIL_BEFORE));
    assertThatIOException().isThrownBy(file::sync);
    write(file, 4, "kept");
    file.sync();

    SimulatedFileSystem next = fs.killProcess();
    next.open(A, Mode.READ).sync();
    assertThat(text(next, A)).isEqualTo("lostkept");
    assertThat(text(next.losePower(Survival.ALL), A)).isEqualTo("\0\0\0\0kept");
  }

  @Test
  void aKillKeepsTheCacheUnsyncedAndDropsHandles() throws IOException {
    OpenFile file = create(A);
    write(file, 0, "x");
    assertThat(fs.tryLock(B, false)).isNotNull();

    SimulatedFileSystem next = fs.killProcess();
    next.assertClean();
    assertThat(contents(next)).isEqualTo(Map.of("a", "x", "b", ""));
    assertThat(next.tryLock(B, false)).isNotNull();
    assertThat(contents(next.afterPowerLoss(Survival.NONE))).isEqualTo(Map.of("a", ""));

    assertThatIOException().isThrownBy(file::sync);
    assertThatIOException().isThrownBy(() -> fs.kind(A));
    file.close();
    assertThat(text(fs.afterPowerLoss(Survival.ALL), A)).isEqualTo("x");
  }

  @Test
  void haltingFromTheInterceptorStopsThatOperation() throws IOException {
    OpenFile file = create(A);
    fs.setInterceptor(operation -> {
      fs.halt();
      return Outcome.PROCEED;
    });
    assertThatIOException().isThrownBy(() -> write(file, 0, "x"));
    assertThat(text(fs.afterPowerLoss(Survival.ALL), A)).isEmpty();
  }

  @Test
  void imagesAndCopiesAreIndependent() throws IOException {
    OpenFile file = create(A);
    write(file, 0, "a");
    SimulatedFileSystem copy = fs.copy();
    SimulatedFileSystem image = fs.afterPowerLoss(Survival.ALL);
    write(file, 0, "z");
    image.disk().flipBit(A, 0, 1);

    assertThat(text(fs, A)).isEqualTo("z");
    assertThat(text(copy.afterPowerLoss(Survival.ALL), A)).isEqualTo("a");
    assertThat(text(image, A)).isEqualTo("c");
  }

  @Test
  void damageIsDurableAndSyncsNothingElse() throws IOException {
    put(A, "abcd");
    put(B, "gone");
    fs.open(ROOT.resolve("c"), Mode.CREATE).close();
    fs.disk().overwrite(A, 1, new byte[] {'x'});
    fs.disk().truncate(A, 3);
    fs.disk().delete(B);
    assertThat(crashStates())
        .containsExactlyInAnyOrder(Map.of("a", "axc"), Map.of("a", "axc", "c", ""));
  }
}
