package dev.varve.cli.bulk;

import static java.util.Objects.requireNonNull;

import dev.varve.BulkWriter;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.internal.io.EmptyFolders;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Gathers rows in any order and number as tables, and then ingests them all at once. Until then the
 * store is as it was. The tables wait in a staging folder of the store, so an ingest links them and
 * takes no more space.
 */
public final class Staging implements AutoCloseable {
  /** A folder with only names like this one can still become a store. */
  private static final String PREFIX = StoreDirectory.STAGING_PREFIX;

  /** The earliest expiry. The sorter's clock stands before it, so that no row vanishes there. */
  private static final Instant DAWN = Instant.ofEpochMilli(Long.MIN_VALUE / 4);

  private final Path directory;
  private final Options options;
  private final boolean isForNewStore;
  private final List<Path> createdFolders = new ArrayList<>();
  private final Path scratch;
  private final Map<String, Rows> keyspaces = new LinkedHashMap<>();

  public Staging(Path directory, Options options) throws IOException {
    this.directory = directory;
    this.options = options;
    for (Path folder = directory.toAbsolutePath(); !Files.exists(folder); ) {
      createdFolders.add(folder);
      folder = requireNonNull(folder.getParent());
    }
    isForNewStore = holdsNothing(directory);
    scratch = directory.resolve(PREFIX + UUID.randomUUID());
    Runtime.getRuntime().addShutdownHook(new Thread(this::removeScratch, "staging-clean-up"));
  }

  /** Whether a folder is missing or empty, apart from what a killed load or a new volume has. */
  public static boolean holdsNothing(Path folder) throws IOException {
    return !Files.exists(folder)
        || list(folder, "*").stream()
            .map(entry -> String.valueOf(entry.getFileName()))
            .allMatch(name -> name.startsWith(PREFIX) || EmptyFolders.mayHold(name));
  }

  /** Whether the folder held nothing, and so no store that could be opened. */
  public boolean isForNewStore() {
    return isForNewStore;
  }

  /** Starts the rows of a keyspace. */
  public Rows keyspace(String name) {
    return keyspace(
        name, Instant.now(), options.keyspaces().getOrDefault(name, KeyspaceOptions.defaults()));
  }

  /** Starts the rows of a keyspace, in a store whose time is {@code now}. */
  public Rows keyspace(String name, Instant now, KeyspaceOptions recorded) {
    Rows rows =
        new Rows(
            name,
            scratch.resolve(Integer.toString(keyspaces.size())),
            now,
            options.withKeyspace(name, recorded));
    keyspaces.put(name, rows);
    return rows;
  }

  /** Rows that are never committed. The caller closes them. */
  Rows scratchRows() {
    return new Rows(
        "scratch", scratch.resolve(UUID.randomUUID().toString()), Instant.now(), options);
  }

  /** A place for a file that goes when the staging does. */
  Path scratchFile(String name) throws IOException {
    return Files.createDirectories(scratch).resolve(name);
  }

  /** Opens or creates the store, and adds the rows of all keyspaces, which must be finished. */
  public void commit() throws IOException {
    commit(_ -> {});
  }

  /** The same, after a step that needs the open store. */
  public void commit(Consumer<Store> first) throws IOException {
    try (Store store = Store.open(directory, options)) {
      first.accept(store);
      Map<Keyspace, List<Path>> files = new HashMap<>();
      Set<String> existing = store.keyspaceNames();
      try {
        keyspaces.forEach((name, rows) -> files.put(store.keyspace(name), rows.tables));
        store.ingest(files);
      } catch (StoreException e) {
        try {
          keyspaces.keySet().stream()
              .filter(name -> !existing.contains(name))
              .forEach(store::dropKeyspace);
        } catch (StoreException alsoFailed) {
          e.addSuppressed(alsoFailed);
        }
        throw e;
      }
      // With the store locked, any others were left by loads that were killed.
      list(directory, PREFIX + "*").forEach(folder -> FileUtils.deleteQuietly(folder.toFile()));
    }
  }

  @Override
  public void close() {
    try {
      keyspaces.values().forEach(Rows::close);
    } finally {
      removeScratch();
    }
  }

  private void removeScratch() {
    // After an interrupt, other threads may still be adding files.
    for (int attempt = 0; attempt < 10 && Files.exists(scratch); attempt++) {
      FileUtils.deleteQuietly(scratch.toFile());
    }
    createdFolders.forEach(folder -> {
      var _ = folder.toFile().delete(); // Only if it is empty.
    });
  }

  private static List<Path> list(Path folder, String glob) throws IOException {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder, glob)) {
      stream.forEach(entries::add);
    }
    return entries;
  }

  /**
   * The rows of one keyspace. They go straight to tables for as long as their keys ascend. From
   * then on a scratch store holds and sorts them all. Of two with one key, the later wins.
   */
  public final class Rows {
    private final String name;
    private final Path folder;
    private final Instant now;
    private final Options tableOptions;
    private final BulkWriter ascending;
    private final List<Path> tables = new ArrayList<>();
    private byte @Nullable [] lastKey;
    private @Nullable Store sorter;
    private @Nullable Keyspace unsorted;
    private long live;
    private long expired;

    private Rows(String name, Path folder, Instant now, Options tableOptions) {
      this.tableOptions = tableOptions;
      this.name = name;
      this.folder = folder;
      this.now = now;
      ascending = BulkWriter.create(folder.resolve("ascending"), tableOptions, name);
    }

    public void put(byte[] key, byte[] value) {
      put(key, value, null);
    }

    /** A row that has expired already is staged too, since it replaces the store's own. */
    public void put(byte[] key, byte[] value, @Nullable Instant expiresAt) {
      Instant expiry = expiresAt != null && expiresAt.isBefore(DAWN) ? DAWN : expiresAt;
      if (ascends(key)) {
        write(ascending, key, value, expiry);
        lastKey = key;
      } else if (expiry == null) {
        unsorted().put(key, value);
      } else {
        unsorted().put(key, value, expiry);
      }
    }

    /** Whether a key has been put. Once the keys are out of order, that costs a lookup. */
    boolean holds(byte[] key) {
      return !ascends(key) && unsorted().contains(key);
    }

    public void finish() {
      if (unsorted == null) {
        tables.addAll(ascending.finish());
      } else {
        live = 0;
        expired = 0;
        try (BulkWriter sorted = BulkWriter.create(folder.resolve("sorted"), tableOptions, name);
            Cursor cursor = unsorted.cursor(Range.all())) {
          while (cursor.next()) {
            write(sorted, cursor.key(), cursor.value(), cursor.expiresAt().orElse(null));
          }
          tables.addAll(sorted.finish());
        }
      }
      close();
    }

    /** Once finished, how many keys have a row that can be read. */
    public long live() {
      return live;
    }

    /** Once finished, how many keys have a row that had expired. */
    public long expired() {
      return expired;
    }

    private boolean ascends(byte[] key) {
      return unsorted == null && (lastKey == null || Arrays.compareUnsigned(lastKey, key) < 0);
    }

    private void write(BulkWriter writer, byte[] key, byte[] value, @Nullable Instant expiresAt) {
      if (expiresAt == null) {
        writer.put(key, value);
      } else {
        writer.put(key, value, expiresAt);
      }
      if (expiresAt == null || expiresAt.isAfter(now)) {
        live++;
      } else {
        expired++;
      }
    }

    private Keyspace unsorted() {
      if (unsorted == null) {
        List<Path> start = ascending.finish();
        KeyspaceOptions leastWriting = KeyspaceOptions.defaults().withLayout(Layout.lazyLeveling());
        sorter =
            Store.open(
                folder.resolve("sorter"),
                options
                    .withoutLog()
                    .withClock(InstantSource.fixed(DAWN.minusMillis(1)))
                    .withKeyspace("rows", leastWriting));
        unsorted = sorter.keyspace("rows");
        unsorted.ingest(start);
        start.forEach(table -> FileUtils.deleteQuietly(table.toFile()));
      }
      return unsorted;
    }

    void close() {
      ascending.close();
      Store open = sorter;
      sorter = null;
      if (open != null) {
        try (open) {
          open.dropKeyspace("rows"); // Or closing would write them out.
        } catch (StoreException ignored) {
          // Its folder is about to go, and the cause of a failure has been thrown already.
        }
      }
    }
  }
}
