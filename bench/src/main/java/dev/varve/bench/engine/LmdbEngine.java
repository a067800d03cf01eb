package dev.varve.bench.engine;

import dev.varve.bench.count.SearchCounts;
import dev.varve.options.Durability;
import dev.varve.planner.SearchCost;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.lmdbjava.Dbi;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.Meta;

/**
 * LMDB through lmdbjava: the B-tree that cached reads are compared with. Its cache is the page
 * cache, outside any budget, and it does not compress, so it takes none of the settings. It has no
 * background work, and takes keys of up to 511 bytes.
 *
 * <p>It writes through a mapping, and syncs only if the run asks for that. Each put is a
 * transaction, so its write steps serve only to build the tree.
 */
final class LmdbEngine implements Engine {
  /**
   * The binding needs access to the internals of direct buffers. Its checks of arguments are turned
   * off for speed.
   */
  static final List<String> JVM_OPTIONS =
      List.of(
          "--add-opens=java.base/java.nio=ALL-UNNAMED",
          "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
          "--sun-misc-unsafe-memory-access=allow",
          "-Dlmdbjava.disable.checks=true");

  private static final List<EnvFlags> FLAGS =
      List.of(EnvFlags.MDB_NOTLS, EnvFlags.MDB_NOSYNC, EnvFlags.MDB_WRITEMAP);
  private static final int MAX_READERS = 4096;

  private final Path directory;
  private final LmdbFile file;

  LmdbEngine(Path directory) {
    this.directory = directory;
    try {
      Files.createDirectories(directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Env<ByteBuffer> env =
        Env.create()
            .setMapSize(LmdbFile.GROWTH_BYTES)
            .setMaxReaders(MAX_READERS)
            .open(directory.toFile(), FLAGS.toArray(EnvFlags[]::new));
    file = new LmdbFile(env, env.openDbi((byte[]) null));
  }

  @Override
  public Client newClient(Durability durability) {
    return new LmdbClient(file, durability);
  }

  @Override
  public void syncLog() {
    file.sync();
  }

  @Override
  public StoreSetUp setUp() {
    return new StoreSetUp("B+tree", 0, Map.of(), List.of("memory", "compression", "read mode"));
  }

  @Override
  public Shape shape() {
    long bytes = (file.env.info().lastPageNumber + 1) * file.env.stat().pageSize;
    return new Shape(List.of(new Shape.Level(0, 1, 1, bytes)), 0, null);
  }

  /** To the model, a B-tree is one run in one file with nothing above it. */
  @Override
  public SearchCost searchModel(int rowBytes) {
    return new SearchCost(
        0, List.of(SearchCost.Run.withoutFilter((double) file.env.stat().entries, 1)));
  }

  /** A second handle on the file calls back into Java for each comparison. */
  @Override
  public SearchCounts countSearches(Consumer<Client> reads) {
    LongAdder comparisons = new LongAdder();
    Comparator<ByteBuffer> counting =
        (left, right) -> {
          comparisons.increment();
          return compareUnsigned(left, right);
        };
    // Without locks, since closing a second lock file would release those of the first.
    try (Env<ByteBuffer> env =
        Env.create()
            .open(
                directory.toFile(),
                EnvFlags.MDB_NOTLS,
                EnvFlags.MDB_RDONLY_ENV,
                EnvFlags.MDB_NOLOCK)) {
      Dbi<ByteBuffer> rows = env.openDbi((byte[]) null, counting, /* nativeCb= */ true);
      try (Client client = new LmdbClient(new LmdbFile(env, rows), Durability.PROCESS_CRASH)) {
        reads.accept(client);
      }
    }
    return new SearchCounts(comparisons.sum(), null, 0, 0);
  }

  private static int compareUnsigned(ByteBuffer left, ByteBuffer right) {
    int at = left.mismatch(right);
    return at < 0 || at == Math.min(left.remaining(), right.remaining())
        ? left.remaining() - right.remaining()
        : Byte.compareUnsigned(left.get(at), right.get(at));
  }

  @Override
  public Map<String, String> describe() {
    Meta.Version version = Meta.version();
    return Map.of("version", version.major + "." + version.minor + "." + version.patch);
  }

  @Override
  public void close() {
    file.env.close();
  }
}
