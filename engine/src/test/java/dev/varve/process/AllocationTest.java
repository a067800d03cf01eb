package dev.varve.process;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordWriter;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Platform;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gets, puts and cursor steps allocate nothing, though opening a cursor and waiting for a sync do.
 * The child has no escape analysis to hide an object.
 */
@EnabledOnOs(OS.LINUX)
class AllocationTest {
  private static final int ROWS = 20_000;

  @Test
  void hotCallsAllocateNothing(@TempDir Path folder) throws Exception {
    List<String> bytesPerCall =
        ChildJvm.run(ChildJvm.command(Meter.class, folder)).lines().toList();

    assertThat(bytesPerCall)
        .containsExactly(
            "put 0",
            "batch 0",
            "get 0",
            "segment 0",
            "contains 0",
            "getAll 0",
            "next 0",
            "previous 0",
            "seek 0",
            "copying get 120",
            "segment put 0",
            "segment batch 0",
            "segment delete 0",
            "segment seek 0",
            "segment merge 0",
            "merge 0",
            "expired get 0",
            "separated get 0",
            "separated next 0",
            "long record 0");
  }

  static final class Meter {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    public static void main(String[] args) throws IOException {
      byte[][] keys = IntStream.range(0, ROWS).mapToObj(Rows::key).toArray(byte[][]::new);
      byte[] value = Rows.value(0, 0, 100);
      byte[] into = new byte[100];
      Options options =
          Options.defaults()
              .withKeyspace("sums", KeyspaceOptions.defaults().withMerger(Merger.longSum()))
              .withKeyspace("separated", KeyspaceOptions.defaults().withValueSeparation(100));
      // The first overwrites load classes, which can come to a byte for each put of their round.
      try (Store warmUp = Store.inMemory()) {
        Keyspace rows = warmUp.keyspace("rows");
        var _ = bytesPerCall(i -> rows.put(keys[i], value));
      }
      try (Store store = Store.open(Path.of(args[0]), options);
          Arena arena = Arena.ofConfined()) {
        Keyspace rows = store.keyspace("rows");
        report("put", i -> rows.put(keys[i], value));
        store.flush();
        // From here on, half of the rows are read from the memtable and half from a table.
        Batch batch = new Batch();
        report("batch", i -> store.write(batch.clear().put(rows, keys[i & ~1], value)));

        report("get", i -> rows.get(keys[i], into));
        MemorySegment key = arena.allocate(Long.BYTES);
        MemorySegment buffer = arena.allocate(100);
        report(
            "segment",
            i -> {
              MemorySegment.copy(keys[i], 0, key, ValueLayout.JAVA_BYTE, 0, Long.BYTES);
              rows.get(key, buffer);
            });
        report("contains", i -> rows.contains(keys[i]));
        byte[][] some = {keys[1], keys[2]};
        byte[][] buffers = {into, into};
        int[] lengths = new int[2];
        report("getAll", _ -> rows.getAll(some, buffers, lengths));

        try (Cursor cursor = rows.cursor(Range.all())) {
          report("next", i -> read(cursor, i == 0 ? cursor.seek(keys[0]) : cursor.next(), into));
          byte[] last = keys[ROWS - 1];
          report(
              "previous", i -> read(cursor, i == 0 ? cursor.seek(last) : cursor.previous(), into));
          report("seek", i -> read(cursor, cursor.seek(keys[i]), into));
        }
        report("copying get", i -> rows.get(keys[i]));

        MemorySegment all = arena.allocate(1024);
        MemorySegment slice = all.asSlice(8, 100);
        Keyspace others = store.keyspace("others");
        report("segment put", _ -> others.put(key, slice));
        report(
            "segment batch",
            _ -> store.write(batch.clear().put(others, key, slice).delete(others, key)));
        report("segment delete", _ -> others.delete(key));
        try (Cursor cursor = rows.cursor(Range.all())) {
          report(
              "segment seek",
              _ -> {
                if (!cursor.seek(key)
                    || !cursor.seekFloor(key)
                    || cursor.key(all) + cursor.value(all) != 108) {
                  throw new AssertionError("A row is missing");
                }
              });
        }
        Keyspace counters = store.keyspace("sums");
        MemorySegment[] counted =
            Stream.of(keys).map(MemorySegment::ofArray).toArray(MemorySegment[]::new);
        report("segment merge", i -> counters.merge(counted[i], key));

        // From here on, each call also looks for a transaction to join.
        Keyspace sums = store.keyspace("sums");
        store.transact(transaction -> transaction.put(rows, keys[0], value, Instant.EPOCH));
        report("merge", i -> sums.merge(keys[i], keys[i]));
        report("expired get", _ -> rows.get(keys[0], into));

        long bytes =
            bytesPerCall(_ ->
                store.transact(_ ->
                    sums.count(Range.after(keys[ROWS - 2]))
                        + sums.<Long>scanBackward(Range.all(), it -> it.limit(1).count())));
        assertThat(bytes)
            .as("a transaction that reads to the open end of a range")
            .isLessThan(32 << 10);

        Keyspace separated = store.keyspace("separated");
        Stream.of(keys).forEach(each -> separated.put(each, value));
        store.flush();
        assertThat(store.stats().blobFileBytes()).isPositive();
        report("separated get", i -> separated.get(keys[i], into));
        try (Cursor cursor = separated.cursor(Range.all())) {
          report(
              "separated next",
              i -> read(cursor, i == 0 ? cursor.seek(keys[0]) : cursor.next(), into));
        }
      }
      reportLog(Path.of(args[0], "records"));
    }

    /** The log alone, or the pages that such long puts fill would hide what it allocates. */
    private static void reportLog(Path file) throws IOException {
      byte[] payload = new byte[1500];
      try (PagePool pool = new PagePool(Platform.allocator(), 16 << 20);
          RecordWriter log =
              RecordWriter.create(Platform.fileSystem(), file, FileType.LOG, 0, pool)) {
        report(
            "long record",
            _ -> {
              try {
                log.preallocate(1, payload.length);
                log.append(1, payload, payload.length);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
      }
    }

    private static void read(Cursor cursor, boolean onRow, byte[] into) {
      if (!onRow || cursor.key(into) != Long.BYTES || cursor.value(into) != into.length) {
        throw new AssertionError("A row is missing");
      }
    }

    private static void report(String name, IntConsumer call) {
      System.out.println(name + " " + bytesPerCall(call));
    }

    /** The first round warms up. Rounding down forgives an object for each new page. */
    private static long bytesPerCall(IntConsumer call) {
      IntStream.range(0, ROWS).forEach(call);
      long before = THREADS.getCurrentThreadAllocatedBytes();
      IntStream.range(0, ROWS).forEach(call);
      return (THREADS.getCurrentThreadAllocatedBytes() - before) / ROWS;
    }
  }
}
