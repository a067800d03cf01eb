package dev.varve.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Platform;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RecordWriterTest {
  private static final Path LOG = Path.of("/log");

  private final SimulatedFileSystem files = new SimulatedFileSystem(1);
  @AutoClose private final PagePool pool = new PagePool(Platform.allocator(), 16 << 20);

  /** The simulated disk, like XFS, wants free all that is asked for. */
  @Test
  void aLogGrowsWithLessSpaceFreeThanItHolds() throws IOException {
    byte[] payload = new byte[1 << 20];
    files.setCapacity(20 << 20);
    try (RecordWriter log = RecordWriter.create(files, LOG, FileType.LOG, 1, pool)) {
      for (int i = 0; i < 15; i++) {
        log.preallocate(1, payload.length);
        log.append(1, payload, payload.length);
      }
      assertThat(log.end()).isGreaterThan(15 << 20);
    }
  }

  @Test
  void shortAppendsOfManyLogsShareAPageUntilTheyClose() throws IOException {
    WriteBatch batch = new WriteBatch();
    List<RecordWriter> logs = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      logs.add(RecordWriter.create(files, Path.of("/log" + i), FileType.LOG, i, pool));
      logs.getLast().append(1, List.of(batch));
      logs.getLast().append(1, List.of(batch, batch));
    }
    assertThat(pool.pagesInUse()).isEqualTo(1);

    logs.forEach(RecordWriter::close);
    assertThat(pool.pagesInUse()).isZero();
  }

  @Test
  void twoEmptyRecordsFitAfterAnyThatWasPreallocated() throws IOException {
    try (RecordWriter log = RecordWriter.create(files, LOG, FileType.LOG, 1, pool)) {
      for (int i = 0; i < 5000; i++) {
        log.preallocate(1, 1);
        log.append(1, new byte[1], 1);
        assertThat(files.disk().usedBytes() - log.end())
            .isGreaterThanOrEqualTo(2 * RecordFormat.OVERHEAD_BYTES);
      }
    }
  }
}
