package dev.varve.bench.workload;

import static dev.varve.bench.workload.IndexedTables.LOOKUP_PREFIX_BYTES;
import static dev.varve.bench.workload.IndexedTables.PRIMARY_KEY_BYTES;
import static dev.varve.bench.workload.IndexedTables.SECONDARY_INDEXES;
import static dev.varve.bench.workload.IndexedTables.SECONDARY_KEY_BYTES;
import static dev.varve.bench.workload.IndexedTables.TABLES;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Workload.Operation;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/** Checked reads of {@link IndexedTables}. */
public final class Queries extends Client.RowSink {
  private static final int HOT_ROWS = 100;

  /**
   * Warming looks up one row in this many. A block holds far more secondary keys than that, so
   * every block is read.
   */
  private static final int ROWS_PER_WARMING_LOOKUP = 7;

  private final Client client;
  private final Dataset dataset;
  private final IndexedTables tables;
  private final byte[] indexPrefix = new byte[Integer.BYTES];
  private final byte[] lookupPrefix = new byte[LOOKUP_PREFIX_BYTES];
  private final byte[] primaryKey = new byte[PRIMARY_KEY_BYTES];
  private final byte[] secondaryKey = new byte[SECONDARY_KEY_BYTES];

  // What the scan in progress must give next.
  private int index;
  private long expectedRow;
  private long stride;

  private Queries(Client client, Dataset dataset) {
    super(new byte[SECONDARY_KEY_BYTES], dataset.newValue());
    this.client = client;
    this.dataset = dataset;
    this.tables = new IndexedTables(dataset.rows());
  }

  /** Finds the rows with one value of a column by a prefix scan, and gets each. */
  public static Operation lookups(Client client, Dataset dataset, SplittableRandom random) {
    Queries queries = new Queries(client, dataset);
    LongSupplier rows = dataset.chooser(random);
    return () -> {
      queries.lookUp(rows.getAsLong(), 1 + random.nextInt(SECONDARY_INDEXES));
      return 1;
    };
  }

  /** Gets among the same hundred rows, whichever the thread. */
  public static Operation hotRows(Client client, Dataset dataset, SplittableRandom random) {
    Queries queries = new Queries(client, dataset);
    long[] rows = dataset.popularRows(HOT_ROWS);
    return () -> {
      queries.get(rows[random.nextInt(rows.length)]);
      return 1;
    };
  }

  /** Scans a whole table. Each row counts as an operation. */
  public static Operation fullScans(Client client, Dataset dataset, SplittableRandom random) {
    Queries queries = new Queries(client, dataset);
    return () -> Math.toIntExact(queries.scanTable(random.nextLong(dataset.rows()) % TABLES));
  }

  /** Reads every block by gets and lookups, since a cache may resist scans. */
  public static void warmCache(Client client, Dataset dataset) {
    Queries queries = new Queries(client, dataset);
    for (long row = 0; row < dataset.rows(); row++) {
      queries.get(row);
      if (row % ROWS_PER_WARMING_LOOKUP == 0) {
        queries.lookUp(row, 1 + (int) (row % SECONDARY_INDEXES));
      }
    }
  }

  private void get(long row) {
    dataset.checkValue(row, value, client.get(IndexedTables.primaryKey(row, primaryKey), value));
  }

  private void lookUp(long row, int index) {
    long first = row % tables.twinDistance();
    scan(tables.lookupPrefix(row, index, lookupPrefix), index, first, tables.twinDistance());
    for (long match = first; match < dataset.rows(); match += tables.twinDistance()) {
      get(match);
    }
  }

  private long scanTable(long firstRow) {
    return scan(IndexedTables.indexPrefix(firstRow, 0, indexPrefix), 0, firstRow, TABLES);
  }

  private long scan(byte[] prefix, int index, long firstRow, long stride) {
    this.index = index;
    this.expectedRow = firstRow;
    this.stride = stride;
    long found = client.scanPrefix(prefix, this);
    CheckedScan.checkCount(firstRow, found, Math.ceilDiv(dataset.rows() - firstRow, stride));
    return found;
  }

  @Override
  public void accept(int keyLength, int valueLength) {
    if (index == 0) {
      CheckedScan.checkKey(
          expectedRow, key, keyLength, IndexedTables.primaryKey(expectedRow, primaryKey));
      dataset.checkValue(expectedRow, value, valueLength);
    } else {
      CheckedScan.checkKey(
          expectedRow, key, keyLength, tables.secondaryKey(expectedRow, index, secondaryKey));
    }
    expectedRow += stride;
  }
}
