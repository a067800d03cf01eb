package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A checkpoint of each format restores whole. To write that of a new format, run {@code main} with
 * its folder. A golden folder is never written again.
 */
class GoldenCheckpointTest {
  private static final Path GOLDEN = Path.of("src/test/golden");
  private static final String METADATA = "metadata";
  private static final String CONTENTS = "contents.txt";

  /** The state with a TTL was written then. */
  private static final long TIME = Instant.parse("2027-01-01T00:00:00Z").toEpochMilli();

  public static void main(String[] args) throws Exception {
    Path folder = Files.createDirectory(Path.of(args[0]));
    try (Subtasks<String> subtasks = subtasks()) {
      Operator operator = new Operator(subtasks, Backend.VARVE, 1, List.of());
      operator.write(1, 400, 5000);
      var handle =
          (IncrementalRemoteKeyedStateHandle) Subtasks.checkpoint(operator.backends.getFirst(), 1);
      List<HandleAndLocalPath> files = new ArrayList<>(handle.getSharedState());
      files.addAll(handle.getPrivateState());
      files.add(HandleAndLocalPath.of(handle.getMetaDataStateHandle(), METADATA));
      for (HandleAndLocalPath file : files) {
        Files.write(
            folder.resolve(file.getLocalPath()),
            file.getHandle().asBytesIfInMemory().orElseThrow());
      }
      Files.write(folder.resolve(CONTENTS), operator.contents());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void formatOneRestores(int parallelism) throws Exception {
    Path folder = GOLDEN.resolve("v1");
    try (Subtasks<String> subtasks = subtasks()) {
      KeyedStateHandle handle = handleOf(folder, Files.readAllBytes(folder.resolve(METADATA)));
      assertThat(new Operator(subtasks, Backend.VARVE, parallelism, List.of(handle)).contents())
          .hasSizeGreaterThan(200)
          .isEqualTo(Files.readAllLines(folder.resolve(CONTENTS)));
    }
  }

  @Test
  void aLaterFormatIsRefused() throws Exception {
    byte[] metadata = Files.readAllBytes(GOLDEN.resolve("v1").resolve(METADATA));
    KeyedStateHandle handle =
        handleOf(GOLDEN.resolve("v1"), ByteBuffer.wrap(metadata).putInt(8, 2).array());
    try (Subtasks<String> subtasks = subtasks()) {
      assertThatThrownBy(() -> subtasks.open(Backend.VARVE, handle))
          .hasMessageContaining("later Varve");
    }
  }

  private static Subtasks<String> subtasks() {
    Subtasks<String> subtasks = new Subtasks<>(StringSerializer.INSTANCE, Operator.GROUPS);
    subtasks.now.set(TIME);
    return subtasks;
  }

  private static KeyedStateHandle handleOf(Path folder, byte[] metadata) throws IOException {
    List<HandleAndLocalPath> files = new ArrayList<>();
    try (var paths = Files.newDirectoryStream(folder, "{*.table,varve.manifest}")) {
      for (Path file : paths) {
        String name = file.getFileName().toString();
        files.add(
            HandleAndLocalPath.of(new ByteStreamStateHandle(name, Files.readAllBytes(file)), name));
      }
    }
    return new IncrementalRemoteKeyedStateHandle(
        UUID.randomUUID(),
        KeyGroupRange.of(0, Operator.GROUPS - 1),
        1,
        List.of(),
        files,
        new ByteStreamStateHandle(METADATA, metadata));
  }
}
