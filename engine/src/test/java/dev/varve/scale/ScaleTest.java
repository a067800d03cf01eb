package dev.varve.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.BulkWriter;
import dev.varve.Keyspace;
import dev.varve.errors.Calls;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What background work costs in a store ten times the size, counted in the engine's calls. */
class ScaleTest {
  @TempDir Path folder;

  /** A piece of work, the smaller of its two sizes, and how much more the larger may cost. */
  enum Work {
    /** Merges of level 0 included, in the keyspace that has the tables. */
    ONE_ROW_FLUSHES(1500, 1.5) {
      @Override
      long calls(PaperStore subject, int tables) {
        subject.addTables("rows", tables);
        flushOneRow(subject, 1);
        return Calls.during(() -> flushOneRow(subject, 40));
      }
    },
    FLUSHES_BESIDE_IDLE_KEYSPACES(30, 1.5) {
      @Override
      long calls(PaperStore subject, int keyspaces) {
        IntStream.range(0, keyspaces).forEach(it -> subject.store.keyspace("idle" + it));
        flushOneRow(subject, 1);
        return Calls.during(() -> flushOneRow(subject, 40));
      }
    },
    BUSY_KEYSPACES(30, 12) {
      @Override
      long calls(PaperStore subject, int keyspaces) {
        return Calls.during(() -> {
          for (int round = 0; round < 6; round++) {
            for (int i = 0; i < keyspaces; i++) {
              subject.store.keyspace("tenant" + i).put(PaperStore.key(0), new byte[100]);
            }
            subject.store.flush();
          }
          subject.store.awaitCompaction();
        });
      }
    },
    /** Each edit costs a logarithm. If it walked the tables, this would be near 100. */
    OPEN_AFTER_MANY_EDITS(500, 15) {
      @Override
      long calls(PaperStore subject, int tables) {
        subject.addTables("rows", tables);
        IntStream.range(0, tables / 10).forEach(_ -> subject.addTables("rows", 1));
        return Calls.during(subject::reopen);
      }
    };

    final int size;
    final double limit;

    Work(int size, double limit) {
      this.size = size;
      this.limit = limit;
    }

    abstract long calls(PaperStore subject, int size);

    public static void main(String[] arguments) {
      Work work = valueOf(arguments[0]);
      for (int size : new int[] {work.size, 10 * work.size}) {
        try (PaperStore subject = new PaperStore()) {
          System.out.println(work.calls(subject, size));
        }
      }
    }

    private static void flushOneRow(PaperStore subject, int times) {
      for (int i = 0; i < times; i++) {
        subject.store.keyspace("rows").put(PaperStore.key(-1), PaperStore.key(i));
        subject.store.flush();
        subject.store.awaitCompaction();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void workGrowsNoFasterThanItMust(Work work) throws Exception {
    List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, Calls.jvmOption(folder));
    List<Long> calls =
        ChildJvm.run(ChildJvm.command(jvm, Work.class, work)).lines().map(Long::valueOf).toList();

    assertThat(calls.getFirst()).isPositive();
    assertThat((double) calls.getLast() / calls.getFirst())
        .as("%s", calls)
        .isLessThanOrEqualTo(work.limit);
  }

  @Test
  void anIngestAppendsToTheManifest() {
    try (PaperStore subject = new PaperStore();
        BulkWriter writer = subject.bulkWriter("other")) {
      subject.addTables("rows", 2000);
      subject.reopen();
      writer.put(PaperStore.key(1), new byte[1]);
      List<Path> tables = writer.finish();
      Keyspace other = subject.store.keyspace("other");
      long[] written = {0};
      subject.files.setInterceptor(operation -> {
        written[0] += operation.kind() == Operation.Kind.WRITE ? operation.bytes() : 0;
        return Interceptor.Outcome.PROCEED;
      });
      other.ingest(tables);
      assertThat(written[0]).isBetween(1L, 2000L);
    }
  }

  @Test
  void aLargeStoreStillNoticesAtItsNextSyncThatATableIsGone() {
    PaperStore subject = new PaperStore();
    List<Path> tables = subject.addTables("rows", 2000);
    Work.flushOneRow(subject, 3);

    subject.files.disk().delete(tables.getFirst());
    subject.store.keyspace("rows").put(PaperStore.key(-1), new byte[0]);

    assertThatThrownBy(subject.store::sync).hasMessageContaining(tables.getFirst().toString());
    assertThatThrownBy(subject::close).hasMessageContaining(tables.getFirst().toString());
  }
}
