package dev.varve.damage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import dev.varve.testing.Rows;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A small store with one of everything: each codec, several blocks, old versions, tombstones, range
 * deletes, operands, expiries, values in chunks and in blob files, a manifest with edits, and a
 * chain of two logs.
 */
final class Specimen {
  /** How the store was left. */
  enum Ending {
    CLOSED,
    CRASHED
  }

  static final int KEYS = 8;

  /** Each batch sets this key of the first keyspace to its own number. */
  static final long COUNTER = KEYS;

  final Ending ending;

  /** The batches before the newest log, and those before its last synced group. */
  final int batchesInOlderFiles;

  final int batchesProvenSynced;

  /** Where in the newest log that group starts. */
  final int lastGroupOffset;

  private final SimulatedFileSystem files;

  /** A null value is a delete. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Write(int batch, String keyspace, long key, byte[] value) {}

  private final List<Write> writes = new ArrayList<>();
  private int batches;

  Specimen(Workbench workbench, Ending ending) {
    this.ending = ending;
    SimulatedFileSystem live = new SimulatedFileSystem(1);
    SimulatedFileSystem crashed;
    try (Store store = workbench.open(live, ReadMode.BUFFERED)) {
      writeTables(store);
      write(store, Durability.POWER_LOSS, 1);
      write(store, Durability.PROCESS_CRASH, 2);
      Seams.engine(store).logManager().rotate();
      batchesInOlderFiles = batches;
      write(store, Durability.POWER_LOSS, 3);
      write(store, Durability.POWER_LOSS, 4);
      batchesProvenSynced = batches;
      lastGroupOffset = contentLength(live.disk().read(named(live, ".log").getLast()));
      write(store, Durability.PROCESS_CRASH, 5);
      write(store, Durability.POWER_LOSS, 6);
      crashed = live.copy();
    }
    files = ending == Ending.CLOSED ? live : crashed;
    assertThat(files(".log")).hasSize(2);
    assertThat(files(".blob")).hasSize(2);
    assertThat(files(".table")).hasSize(Workbench.KEYSPACES.size());
  }

  SimulatedFileSystem copy() {
    return files.copy();
  }

  /** The files whose names end so, oldest first. */
  List<Path> files(String ending) {
    return named(files, ending);
  }

  byte[] read(Path file) {
    return files.disk().read(file);
  }

  int batches() {
    return batches;
  }

  NavigableMap<Long, byte[]> rowsAfter(long batchCount, String keyspace) {
    NavigableMap<Long, byte[]> rows = new TreeMap<>();
    writes.stream()
        .filter(write -> write.batch() <= batchCount && write.keyspace().equals(keyspace))
        .forEach(write -> rows.compute(write.key(), (_, _) -> write.value()));
    return rows;
  }

  /** The length of a file without the zeros that a log reserves. */
  static int contentLength(byte[] file) {
    int length = file.length;
    while (length > 0 && file[length - 1] == 0) {
      length--;
    }
    return length;
  }

  private void writeTables(Store store) {
    Batch first = begin(store);
    for (String keyspace : Workbench.KEYSPACES) {
      for (int key = 0; key < KEYS; key++) {
        int length = key == 7 && !keyspace.equals("plain") ? 33 << 10 : 30 + key;
        add(store, first, keyspace, key, Arrays.copyOf(Rows.value(key, batches, 0), length));
      }
    }
    store.write(first);
    try (Snapshot _ = store.snapshot()) {
      write(store, Durability.PROCESS_CRASH, 0);
      store.flush();
    }
  }

  /** Sets a key in one keyspace and deletes it in the next. */
  private void write(Store store, Durability durability, int key) {
    Batch batch = begin(store);
    add(store, batch, Workbench.KEYSPACES.get(key % 3), key, Rows.value(key, batches, 0));
    add(store, batch, Workbench.KEYSPACES.get((key + 1) % 3), key, null);
    store.write(batch, durability);
  }

  private Batch begin(Store store) {
    Batch batch = new Batch();
    add(store, batch, Workbench.KEYSPACES.getFirst(), COUNTER, Rows.value(COUNTER, ++batches, 0));
    return batch;
  }

  private void add(Store store, Batch batch, String keyspace, long key, byte[] value) {
    writes.add(new Write(batches, keyspace, key, value));
    Keyspace target = store.keyspace(keyspace);
    byte[] bytes = Rows.key(key);
    if (value == null && key % 2 == 0) {
      batch.deleteRange(target, Range.prefix(bytes));
    } else if (value == null) {
      batch.delete(target, bytes);
    } else if (key % 3 == 0) {
      // The expiry keeps the operand from being folded into the put.
      batch.put(target, bytes, Arrays.copyOf(value, 1));
      batch.merge(target, bytes, Arrays.copyOfRange(value, 1, value.length), Instant.MAX);
    } else {
      batch.put(target, bytes, value);
    }
  }

  private static List<Path> named(SimulatedFileSystem files, String ending) {
    return files.disk().files().stream().filter(it -> it.toString().endsWith(ending)).toList();
  }
}
