package dev.varve.bench.workload;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Workload.Operation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.SplittableRandom;

/**
 * The dataset's rows as MyRocks would store them, in tables with three secondary indexes each.
 *
 * <pre>
 * primary:   | index id: 4 | primary key: 8 |             holds the value
 * secondary: | index id: 4 | column: 8 | primary key: 8 | holds nothing
 * </pre>
 *
 * <p>Row r is in table r mod 4. Its columns are hashes, which it shares with one other row.
 */
public final class IndexedTables {
  /** An index id and a column: what a lookup knows of a secondary key. */
  public static final int LOOKUP_PREFIX_BYTES = Integer.BYTES + Long.BYTES;

  static final int TABLES = 4;
  static final int SECONDARY_INDEXES = 3;
  static final int PRIMARY_KEY_BYTES = Integer.BYTES + Long.BYTES;
  static final int SECONDARY_KEY_BYTES = LOOKUP_PREFIX_BYTES + Long.BYTES;

  /** The size of a row's keys in all its indexes. */
  public static final int KEY_BYTES_PER_ROW =
      PRIMARY_KEY_BYTES + SECONDARY_INDEXES * SECONDARY_KEY_BYTES;

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private final long twinDistance;

  IndexedTables(long rows) {
    twinDistance = Math.ceilDiv(rows, 2 * TABLES) * TABLES;
  }

  /** Inserts rows in primary-key order, each in one write and no read. */
  public static Operation inserts(Client client, Dataset dataset, SplittableRandom random) {
    IndexedTables tables = new IndexedTables(dataset.rows());
    long firstVersion = random.nextInt();
    byte[][] keys = new byte[1 + SECONDARY_INDEXES][SECONDARY_KEY_BYTES];
    byte[][] values = new byte[keys.length][0];
    keys[0] = new byte[PRIMARY_KEY_BYTES];
    values[0] = dataset.newValue();
    return Operation.writing(
        KEY_BYTES_PER_ROW + values[0].length,
        1,
        row -> {
          primaryKey(row, keys[0]);
          dataset.writeValue(row, firstVersion + row, values[0]);
          for (int index = 1; index < keys.length; index++) {
            tables.secondaryKey(row, index, keys[index]);
          }
          client.putAll(keys, values);
        });
  }

  /** How far apart the two rows are that have the same columns. They are in the same table. */
  long twinDistance() {
    return twinDistance;
  }

  /** Writes the id that leads all keys of an index. Index 0 is the primary one. */
  static byte[] indexPrefix(long row, int index, byte[] into) {
    INT.set(into, 0, (int) (row % TABLES) * (1 + SECONDARY_INDEXES) + index);
    return into;
  }

  static byte[] primaryKey(long row, byte[] into) {
    LONG.set(indexPrefix(row, 0, into), Integer.BYTES, row / TABLES);
    return into;
  }

  byte[] lookupPrefix(long row, int index, byte[] into) {
    long column = Shuffle.mix(row % twinDistance * SECONDARY_INDEXES + index);
    LONG.set(indexPrefix(row, index, into), Integer.BYTES, column);
    return into;
  }

  byte[] secondaryKey(long row, int index, byte[] into) {
    LONG.set(lookupPrefix(row, index, into), LOOKUP_PREFIX_BYTES, row / TABLES);
    return into;
  }
}
