package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** A bad argument is refused in the same way by every call that takes it. */
class ArgumentsTest extends OpenStore {
  private record LastOperand(String name) implements Merger {
    @Override
    public byte[] merge(byte[] key, byte @Nullable [] base, List<byte[]> operands) {
      return operands.getLast();
    }
  }

  @Test
  void aBadKeyspaceName() {
    Path other = folder.resolve("other");
    for (String name : List.of("", "\ud800", "é".repeat(513))) {
      Options naming = Options.defaults().withKeyspace(name, KeyspaceOptions.defaults());
      assertAllRefuse(
          "keyspace name",
          () -> store.keyspace(name),
          () -> store.dropKeyspace(name),
          () -> Store.open(other, naming).close(),
          () -> BulkWriter.create(other, Options.defaults(), name).close());
    }
    assertThat(other).doesNotExist();
  }

  @Test
  void aPathOfAnotherFileSystem() throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(folder.resolve("archive.zip"), Map.of("create", "true"))) {
      Path path = zip.getPath("inside");
      assertPathIsRefused("default file system", path);
      assertThat(path).doesNotExist();
    }
  }

  @Test
  void anEmptyPath() {
    assertPathIsRefused("is empty", Path.of(""));
  }

  /** It would be recorded as another name, and the store would then refuse its own merger. */
  @Test
  void aMergerNameThatCannotBeRecorded() {
    assertAllRefuse("valid Unicode", () -> withMergerNamed(""), () -> withMergerNamed("\ud800"));
  }

  /** Opened without the merger, the store would fold its operands with a built-in one. */
  @Test
  void aMergerNameThatABuiltInOneHasOrMayGet() {
    assertAllRefuse(
        "reserved",
        () -> withMergerNamed(Merger.longSum().name()),
        () -> withMergerNamed("varve.longMax"));
    assertThat(withMergerNamed("varves").merger()).isPresent();
  }

  @Test
  void aReadOnlySegmentWhetherOrNotThereIsAValueToCopy() {
    MemorySegment readOnly = MemorySegment.ofArray(new byte[10]).asReadOnly();
    rows.put(key(1), new byte[10]);
    rows.put(key(2), new byte[11]);
    for (int i = 1; i <= 3; i++) {
      MemorySegment key = MemorySegment.ofArray(key(i));
      assertAllRefuse("read-only", () -> rows.get(key, readOnly));
    }
  }

  @Test
  void aNullIsNamed() {
    Path other = folder.resolve("other");
    Map<String, ThrowingCallable> calls =
        Map.of(
            "batch", () -> store.write(null),
            "keyspace", () -> new Batch().delete(null, key(1)),
            "name", () -> store.keyspace(null),
            "options", () -> BulkWriter.create(other, null, "rows").close());
    calls.forEach(
        (name, call) -> assertThatNullPointerException().isThrownBy(call).withMessage(name));
  }

  private void assertPathIsRefused(String reason, Path path) {
    assertAllRefuse(
        reason,
        () -> Store.open(path).close(),
        () -> store.checkpoint(path),
        () -> rows.ingest(List.of(path)),
        () -> BulkWriter.create(path).close());
  }

  private static KeyspaceOptions withMergerNamed(String name) {
    return KeyspaceOptions.defaults().withMerger(new LastOperand(name));
  }

  private static void assertAllRefuse(String reason, ThrowingCallable... calls) {
    Stream.of(calls)
        .forEach(call ->
            assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(reason));
  }
}
