package dev.varve.cli.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * A RocksDB database that is open read-only, with its merge operands folded as it would fold them.
 */
public final class RocksDbSource implements AutoCloseable {
  private static final long READAHEAD_BYTES = 2 << 20;

  private final Path folder;
  private final Natives natives = new Natives();
  private final Map<String, ColumnFamilyHandle> families = new LinkedHashMap<>();
  private final RocksDB db;

  /** Throws {@link IllegalArgumentException} for a database that Varve cannot copy faithfully. */
  public RocksDbSource(Path folder, Consumer<String> warnings) throws IOException {
    this.folder = folder;
    if (!Files.exists(folder.resolve("CURRENT"))) {
      throw new IllegalArgumentException(
          folder + " is not a RocksDB database: it has no CURRENT file");
    }
    RocksDbOptions options = new RocksDbOptions(folder, natives, warnings);
    RocksDB.loadLibrary();
    try {
      db = open(options);
    } catch (RocksDBException e) {
      close();
      throw failure(e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public Set<String> columnFamilies() {
    return families.keySet();
  }

  /** Passes on every row of a column family, in order. */
  public void read(String family, BiConsumer<byte[], byte[]> rows) {
    try (ReadOptions options = new ReadOptions();
        RocksIterator cursor =
            db.newIterator(
                requireNonNull(families.get(family)),
                options
                    .setTotalOrderSeek(true)
                    .setFillCache(false)
                    .setReadaheadSize(READAHEAD_BYTES))) {
      for (cursor.seekToFirst(); cursor.isValid(); cursor.next()) {
        rows.accept(cursor.key(), cursor.value());
      }
      cursor.status();
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    natives.close();
  }

  private RocksDB open(RocksDbOptions options) throws RocksDBException {
    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    for (byte[] name : RocksDB.listColumnFamilies(natives.keep(new Options()), folder.toString())) {
      descriptors.add(new ColumnFamilyDescriptor(name, options.ofFamily(nameOf(name))));
    }
    if (descriptors.isEmpty()) {
      throw new IllegalStateException("RocksDB cannot read the manifest of " + folder);
    }
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    RocksDB opened =
        natives.keep(
            RocksDB.openReadOnly(options.ofDatabase(), folder.toString(), descriptors, handles));
    for (int i = 0; i < handles.size(); i++) {
      families.put(nameOf(descriptors.get(i).getName()), natives.keep(handles.get(i)));
    }
    return opened;
  }

  private static String nameOf(byte[] family) {
    String name = new String(family, UTF_8);
    if (name.isEmpty() || !Arrays.equals(name.getBytes(UTF_8), family)) {
      throw new IllegalArgumentException(
          "the column family '"
              + name
              + "' cannot be a keyspace, whose name is UTF-8 and not empty");
    }
    return name;
  }

  /** RocksDB itself refuses a comparator that only its manifest names. */
  private RuntimeException failure(RocksDBException cause) {
    String message = "RocksDB cannot read " + folder + ": " + cause.getMessage();
    return message.contains("comparator")
        ? new IllegalArgumentException(message, cause)
        : new IllegalStateException(message, cause);
  }
}
