package dev.varve.damage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.internal.block.Block;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.Key;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.Page;
import dev.varve.internal.table.Summaries;
import dev.varve.internal.version.ManifestReader;
import dev.varve.internal.version.Version;
import dev.varve.io.Memory;
import dev.varve.options.ReadMode;
import dev.varve.testing.Rows;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;

/** Every parser of the engine, each with a sound sample. Whole files get their checksums forged. */
final class Parsers implements AutoCloseable {
  private static final int MAX_ROWS = 100_000;

  /** Returns whether the bytes were accepted. It may also refuse with a {@link StoreException}. */
  interface Parser {
    boolean parse(byte[] bytes) throws Exception;
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Target(String name, byte[] sample, Parser parser) {}

  private final Workbench workbench = new Workbench();
  private final Specimen specimen = new Specimen(workbench, Specimen.Ending.CLOSED);
  private final List<Target> targets = new ArrayList<>();

  Parsers() {
    Path log = specimen.files(".log").getLast();
    Path manifest = specimen.files(".manifest").getFirst();
    Path plainTable = specimen.files(".table").getFirst();
    Pieces frames = new Pieces(plainTable, specimen.read(plainTable));
    add("records", specimen.read(log), bytes -> readRecords(log, bytes));
    add("batch", new Pieces(log, specimen.read(log)).recordBody(1), Parsers::readBatch);
    add("edits", specimen.read(manifest), bytes -> readVersion(manifest, bytes));
    add("summary", frames.frameBody(Pieces.CHUNK_FRAME), Parsers::readSummary);
    add("data block", frames.frameBody(Pieces.DATA_FRAME), this::readBlock);
    add("index block", frames.frameBody(Pieces.INDEX_FRAME), this::readBlock);
    for (String ending : List.of(".table", ".blob", ".log", ".manifest")) {
      for (Path file : specimen.files(ending)) {
        add(file.toString(), specimen.read(file), bytes -> useStore(forge(file, bytes)));
      }
    }
  }

  Specimen specimen() {
    return specimen;
  }

  /** The target that puts a file of the specimen to use. */
  Target target(Path file) {
    return targets.stream().filter(it -> it.name().equals(file.toString())).findAny().orElseThrow();
  }

  List<Target> targets() {
    return targets;
  }

  @Override
  public void close() {
    workbench.close();
  }

  /** Lets a refusal pass, unless it only wraps an accident such as an index out of bounds. */
  static boolean accepts(Callable<Boolean> attempt) throws Exception {
    try {
      return attempt.call();
    } catch (StoreException refusal) {
      for (Throwable cause = refusal; cause != null; cause = cause.getCause()) {
        if (!(cause instanceof StoreException)) {
          throw new AssertionError(refusal);
        }
      }
      return false;
    }
  }

  private void add(String name, byte[] sample, Parser parser) {
    targets.add(new Target(name, sample, parser));
  }

  private SimulatedFileSystem forge(Path file, byte[] bytes) {
    SimulatedFileSystem files = specimen.copy();
    files.disk().write(file, new Pieces(file, bytes).forged());
    return files;
  }

  private boolean readRecords(Path log, byte[] bytes) throws IOException {
    try (RecordReader records =
        RecordReader.open(
            forge(log, bytes),
            log,
            FileType.LOG,
            OptionalLong.empty(),
            workbench.pool(),
            RecordReader.Reads.CACHED)) {
      while (records.next()) {
        assertThat(records.end()).isLessThanOrEqualTo(bytes.length);
      }
      long tailBytes = records.scanTail().bytes();
      assertThat(tailBytes).isBetween(0L, bytes.length - records.end());
      return tailBytes == 0;
    }
  }

  private static boolean readBatch(byte[] bytes) {
    BatchReader writes = new BatchReader();
    writes.open(decoder(bytes));
    long total = 0;
    while (writes.next()) {
      total += writes.key().length() + writes.valueLength() + 1;
      assertThat(total).isLessThan(bytes.length);
    }
    return true;
  }

  private boolean readVersion(Path manifest, byte[] bytes) throws IOException {
    StoreDirectory directory = new StoreDirectory(forge(manifest, bytes), Workbench.DIRECTORY);
    Version version =
        new ManifestReader(directory, workbench.pool()).read(RecordReader.Reads.CACHED);
    assertThat(Version.empty(0).apply(version.toEdit())).isEqualTo(version);
    return true;
  }

  private static boolean readSummary(byte[] bytes) {
    byte[] normal = Summaries.recode(decoder(bytes));
    assertThat(Summaries.recode(decoder(normal))).isEqualTo(normal);
    return true;
  }

  private boolean readBlock(byte[] bytes) {
    Page page = workbench.pool().take();
    try {
      Memory.copy(bytes, 0, page.address(), bytes.length);
      Block block = new Block();
      block.open(page.address());
      if (!block.isWellFormed(bytes.length)) {
        return false;
      }
      Key key = new Key();
      block.readPrefix(key);
      for (int row = 0; row < block.rows(); row++) {
        block.readSuffix(row, key);
        assertThat(key.length()).isLessThan(bytes.length);
        assertThat(block.search(key)).isBetween(~block.rows(), block.rows() - 1);
        assertThat(block.valueOffset(row + 1)).isBetween(block.valueOffset(row), bytes.length);
      }
      return true;
    } finally {
      workbench.pool().release(page);
    }
  }

  private boolean useStore(SimulatedFileSystem files) throws Exception {
    try (Store store = workbench.open(files, ReadMode.BUFFERED)) {
      List<Runnable> calls = new ArrayList<>(List.of(store::verify));
      for (String name : Workbench.KEYSPACES) {
        Keyspace keyspace = store.keyspace(name);
        for (int number = 0; number <= Specimen.KEYS; number++) {
          byte[] key = Rows.key(number);
          calls.add(() -> keyspace.get(key));
        }
        calls.add(() -> scan(keyspace, true));
        calls.add(() -> scan(keyspace, false));
        calls.add(() -> keyspace.put(Rows.key(1), Rows.key(1)));
      }
      Workbench.KEYSPACES.forEach(
          name -> calls.add(() -> store.keyspace(name).compact(Range.all())));
      boolean accepted = true;
      for (Runnable call : calls) {
        accepted &= accepts(Executors.callable(call, true));
      }
      assertThat(store.stats().memoryBytes()).isLessThanOrEqualTo(Workbench.BUDGET_BYTES);
      return accepted;
    } finally {
      files.assertClean();
    }
  }

  private static void scan(Keyspace keyspace, boolean forward) {
    try (Cursor cursor = keyspace.cursor(Range.all())) {
      for (int rows = 0; forward ? cursor.next() : cursor.previous(); rows++) {
        assertThat(rows).as("rows of a scan").isLessThan(MAX_ROWS);
        cursor.value();
      }
    }
  }

  private static Decoder decoder(byte[] bytes) {
    return new Decoder(bytes, bytes.length, Path.of("input"), 0);
  }
}
