package dev.varve.scenarios;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.numberOf;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versions;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Without a log, a killed store returns to one earlier point in all keyspaces. */
class NoLogTest extends Scenario {
  private static final byte[] OFFSET = bytes("offset");

  @Test
  void rowsAndTheirOffsetAgreeAfterAKill() throws Exception {
    long lastOffset = 0;
    for (int kills = 0; kills < Scale.of(2, 10); kills++) {
      long synced;
      try (ChildJvm child = new ChildJvm(ChildJvm.command(Follower.class, directory()))) {
        synced = Long.parseLong(child.readLine());
        child.awaitLine("far enough");
      }
      assertThat(Folders.sizeBytes(directory(), ".log")).as("headers alone").isLessThan(1000);

      open(options.withoutLog());
      long offset = numberOf(store.keyspace("offsets").get(OFFSET));
      assertThat(offset).isGreaterThanOrEqualTo(synced).isGreaterThan(lastOffset);
      assertThat(List.copyOf(versions(rows).keySet()))
          .isEqualTo(LongStream.range(0, offset).boxed().toList());
      store.verify();
      store.close();
      lastOffset = offset;
    }
  }

  @Test
  void aCloseFlushes() {
    open(options.withoutLog());
    fill(10, 100);
    assertThat(store.stats().logBytesWritten()).isZero();

    open(options);

    assertThat(versions(rows)).hasSize(10);
  }

  /** Copies a stream of rows, from where it left off, until it is killed. */
  static final class Follower {
    public static void main(String[] args) {
      Options options =
          Options.defaults()
              .withoutLog()
              .withTuning(Tuning.defaults().withWriteBufferBytes(256 << 10));
      try (Store store = Store.open(Path.of(args[0]), options)) {
        Keyspace rows = store.keyspace(ROWS);
        Keyspace offsets = store.keyspace("offsets");
        long start = offsets.contains(OFFSET) ? numberOf(offsets.get(OFFSET)) : 0;
        for (long row = start; ; row++) {
          store.write(
              new Batch()
                  .put(rows, key(row), value(row, 1, 100))
                  .put(offsets, OFFSET, key(row + 1)));
          if (row == start + 1000) {
            store.sync();
            System.out.println(row + 1);
          } else if (row == start + 20_000) {
            System.out.println("far enough");
          }
        }
      }
    }
  }
}
