package dev.varve.peer;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import dev.varve.testing.Rows;
import dev.varve.testing.Variety;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;

/** A Varve store and a RocksDB database with the same keyspaces, whose merges append. */
final class Twins implements AutoCloseable {
  private static final List<String> NAMES = List.of("default", "second");
  static final int KEYSPACES = NAMES.size();

  final Store store;
  final RocksDB rocks;
  private final DBOptions rocksOptions;
  private final StringAppendOperator append;
  private final ColumnFamilyOptions familyOptions;
  private final List<ColumnFamilyHandle> families = new ArrayList<>();

  /** Varve gets a random tuning, small enough to build several levels. */
  Twins(Path directory, RandomGenerator random) throws RocksDBException {
    RocksDB.loadLibrary();
    rocksOptions = new DBOptions().setCreateIfMissing(true).setCreateMissingColumnFamilies(true);
    append = new StringAppendOperator("");
    familyOptions = new ColumnFamilyOptions().setMergeOperator(append);
    List<ColumnFamilyDescriptor> descriptors =
        NAMES.stream()
            .map(name -> new ColumnFamilyDescriptor(Rows.bytes(name), familyOptions))
            .toList();
    rocks =
        RocksDB.open(rocksOptions, directory.resolve("rocks").toString(), descriptors, families);
    Tuning tuning =
        Tuning.defaults()
            .withWriteBufferBytes(random.nextInt(16 << 10, 64 << 10))
            .withTableBytes(random.nextInt(8 << 10, 64 << 10))
            .withBlockBytes(random.nextInt(64, 2048))
            .withFilterBitsPerKey(random.nextInt(12));
    ReadMode mode = List.of(ReadMode.values()).get(random.nextInt(ReadMode.values().length));
    Variety variety = new Variety(random);
    Options options = Options.defaults().withTuning(variety.vary(tuning)).withReadMode(mode);
    for (String name : NAMES) {
      options = options.withKeyspace(name, variety.keyspace(32, 200).withMerger(Merger.append()));
    }
    store = Store.open(directory.resolve("varve"), options);
  }

  Keyspace ours(int keyspace) {
    return store.keyspace(NAMES.get(keyspace));
  }

  ColumnFamilyHandle theirs(int keyspace) {
    return families.get(keyspace);
  }

  @Override
  public void close() {
    families.forEach(ColumnFamilyHandle::close);
    rocks.close();
    rocksOptions.close();
    familyOptions.close();
    append.close();
    store.close();
  }
}
