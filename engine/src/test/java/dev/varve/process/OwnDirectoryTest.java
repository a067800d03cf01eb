package dev.varve.process;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.error.StoreLockedException;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.store.Engine;
import dev.varve.internal.store.Environment;
import dev.varve.internal.tools.FileTools;
import dev.varve.io.FileSystem;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.TightBudget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What others do to a store's directory on a real file system. No background work runs unasked. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
class OwnDirectoryTest {
  private final boolean isPortable;
  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private final Environment environment;
  private final Options options = Options.defaults().withBudget(Budget.ofBytes(16 << 20));
  private final Path root;
  private final Path folder;

  OwnDirectoryTest(boolean portable, @TempDir Path root) {
    FileSystem files = portable ? Platform.portableFileSystem() : Platform.fileSystem();
    isPortable = files.equals(Platform.portableFileSystem());
    environment = new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 1024);
    this.root = root;
    folder = root.resolve("store");
  }

  @Test
  void aFlippedLinkChangesNothingForAWriterOrAReader() throws IOException {
    Path other = build(root.resolve("other"), 9);
    Map<Path, String> before = contents(other);
    build(folder, 1);
    for (Options opened : List.of(options, options.readOnly())) {
      Path link = Files.createSymbolicLink(root.resolve("current"), folder);
      try (Store store = Seams.open(link, opened, environment)) {
        Files.delete(link);
        Files.createSymbolicLink(link, other);
        if (!opened.isReadOnly()) {
          putDurably(store, 2);
          store.keyspace("rows").compact(Range.all());
        }
        store.verify();
        Path copy = root.resolve("copy" + opened.isReadOnly());
        assertThat(keysIn(store.checkpoint(copy).directory())).containsExactly(1L, 2L);
      }
      Files.delete(link);
    }
    assertThat(contents(other)).isEqualTo(before);
    assertThat(keysIn(folder)).containsExactly(1L, 2L);
  }

  @Test
  void aMovedFolderIsFollowedOrElseRefused() throws IOException {
    Path moved = root.resolve("moved");
    Map<Path, String> before;
    Store store = open(build(folder, 1));
    try {
      Files.move(folder, moved);
      before = contents(build(folder, 9));
      if (isPortable) {
        assertThatThrownBy(() -> putDurably(store, 2)).hasMessageContaining("moved");
        assertThatThrownBy(store::flush).hasMessageContaining("moved");
      } else {
        putDurably(store, 2);
        store.keyspace("rows").compact(Range.all());
      }
    } finally {
      assertThat(catchThrowable(store::close) != null).as("close fails").isEqualTo(isPortable);
    }
    assertThat(contents(folder)).isEqualTo(before);
    assertThat(keysIn(moved)).contains(1L, isPortable ? 1L : 2L);
  }

  @Test
  void aBulkWriterKeepsToItsDirectory() throws IOException {
    Path first = Files.createDirectory(root.resolve("first"));
    Path second = Files.createDirectory(root.resolve("second"));
    Path link = Files.createSymbolicLink(root.resolve("current"), first);
    try (BulkWriter writer = Seams.bulkWriter(link, options, "", environment)) {
      Files.delete(link);
      Files.createSymbolicLink(link, second);
      writer.put(key(1), key(1));
      writer.finish();
    }
    assertThat(first).isNotEmptyDirectory();
    assertThat(second).isEmptyDirectory();
  }

  @Test
  void neitherASyncNorACloseSucceedsOnceATableHasBeenDeleted() throws Exception {
    Store store = open(build(folder, 1));
    Thread.sleep(50); // File times are coarse.
    putDurably(store, 2);
    Path table = named(".table");
    Files.delete(table);
    assertThatThrownBy(() -> putDurably(store, 3))
        .hasMessageContaining(table.getFileName().toString());
    assertThatThrownBy(store::close).hasMessageContaining(table.getFileName().toString());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingIsDurableOnceTheStoreCannotBeWhole(boolean withDirectory) throws IOException {
    Store store = open(build(folder, 1));
    Path table = named(".table");
    for (Path file : contents(folder).keySet()) {
      Files.delete(file);
    }
    if (withDirectory) {
      Files.delete(folder);
    }
    String cause = withDirectory ? "deleted" : table.getFileName() + ": The file was deleted";
    assertThatThrownBy(() -> putDurably(store, 2)).hasMessageContaining("deleted");
    assertThatThrownBy(store::flush).hasMessageContaining(cause);
    assertThatThrownBy(store::close).isInstanceOf(StoreException.class);
    assertThat(folder.resolve("varve.manifest")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({".log,rm", ".log,mv", ".log,cp", ".manifest,rm", ".manifest,mv", ".manifest,cp"})
  void aLostLogOrManifestFailsTheSyncAndIsWrittenAnew(String ending, String how)
      throws IOException {
    try (Store store = open(build(folder, 1))) {
      Path file = named(ending);
      Path older = Files.copy(file, root.resolve("older"));
      store.keyspace("another");
      putDurably(store, 2);
      switch (how) {
        case "rm" -> Files.delete(file);
        case "mv" -> Files.move(older, file, StandardCopyOption.ATOMIC_MOVE);
        default -> Files.write(file, Files.readAllBytes(older));
      }
      assertThatThrownBy(() -> putDurably(store, 3)).hasMessageContaining(file + ": The file was");
      store.flush();
      putDurably(store, 4);
      assertThat(keysIn(copy(folder, root.resolve("killed")))).contains(1L, 2L, 4L);
    }
  }

  @Test
  void aDeletedLockFileIsTakenAgain() throws IOException {
    try (Store store = open(build(folder, 1))) {
      Files.delete(folder.resolve("varve.lock"));
      if (!isPortable) {
        assertThatThrownBy(() -> open(folder)).isInstanceOf(StoreLockedException.class);
      }
      putDurably(store, 2);
      assertThat(Platform.portableFileSystem().tryLock(folder.resolve("varve.lock"), false))
          .isNull();
    }
    assertThat(keysIn(folder)).containsExactly(1L, 2L);
  }

  /** The portable file system sees only the lock file, as earlier releases do. */
  @Test
  void aWriterThatGotInMeanwhileKeepsItsStore() throws IOException {
    Store store = open(build(folder, 1));
    Files.delete(folder.resolve("varve.lock"));
    try (TightBudget budget = new TightBudget(Platform.portableFileSystem());
        Store second = budget.open(folder)) {
      putDurably(second, 9);
    }
    Map<Path, String> before = contents(folder);
    assertThatThrownBy(() -> putDurably(store, 2)).isInstanceOf(StoreException.class);
    assertThatThrownBy(store::flush).hasMessageContaining("another store");
    assertThatThrownBy(store::close).isInstanceOf(StoreException.class);
    assertThat(contents(folder)).isEqualTo(before);
    assertThat(keysIn(folder)).containsExactly(1L, 9L);
  }

  @Test
  void strangersStayAndTornLeftoversGo() throws IOException {
    build(folder, 1);
    Path foreign = build(root.resolve("other"), 9);
    List<Path> strangers = new ArrayList<>();
    for (Path file : contents(foreign).keySet()) {
      if (!file.getFileName().toString().startsWith("varve.")) {
        strangers.add(Files.copy(file, folder.resolve(file.getFileName())));
      }
    }
    List<Path> leftovers = new ArrayList<>();
    for (Path file : contents(folder).keySet()) {
      String name = file.getFileName().toString();
      if (name.startsWith("000") && !strangers.contains(file)) {
        leftovers.add(Files.createFile(folder.resolve("001" + name.substring(3))));
      }
    }
    leftovers.add(Files.createFile(folder.resolve("varve.000500.draft")));
    strangers.add(Files.createFile(folder.resolve("20261231.log")));
    strangers.add(Files.createDirectory(folder.resolve("20270101.log")));
    for (String name : List.of("000003.log", "20261230.log", "000123.table", "999999.blob")) {
      strangers.add(Files.writeString(folder.resolve(name), "an audit line"));
    }

    try (Store store = open(folder)) {
      assertThat(store.stats().droppedTailBytes()).isZero();
      putDurably(store, 2);
      store.keyspace("rows").compact(Range.all());
      Engine engine = Seams.engine(store);
      assertThat(engine.tables.directory().nextFileNumber()).isLessThan(2000);
      assertThat(engine.views.current().active().logNumber()).isLessThan(2000);
    }

    assertThat(strangers).allMatch(Files::exists);
    assertThat(leftovers).hasSize(3).noneMatch(Files::exists);
    assertThat(keysIn(folder)).containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lost+found", ".snapshot", ".DS_Store", "notes", ".git"})
  void oneRuleSaysWhatIsEmpty(String name) throws IOException {
    Path damaged = build(root.resolve("damaged"), 1);
    try (Store store = open(folder)) {
      List<Consumer<Path>> uses =
          List.of(
              target -> open(target).close(),
              store::checkpoint,
              target -> Seams.bulkWriter(target, options, "", environment).close(),
              target -> new FileTools(options.budget(), environment).salvage(damaged, target));
      for (Consumer<Path> use : uses) {
        Path target = Files.createTempDirectory(root, "volume");
        Files.createDirectory(target.resolve(name));
        if (name.equals("notes") || name.equals(".git")) {
          assertThatThrownBy(() -> use.accept(target)).hasMessageContaining("empty");
          assertThat(target.toFile().list()).containsExactly(name);
        } else {
          use.accept(target);
          assertThat(target.resolve(name)).exists();
        }
      }
    }
  }

  @Test
  void anIngestedFileMayBeWrittenOver() throws IOException {
    try (Store store = open(folder);
        BulkWriter writer = Seams.bulkWriter(root.resolve("bulk"), options, "", environment)) {
      writer.put(key(1), Rows.value(1, 1, 0));
      List<Path> delivery = writer.finish();
      store.keyspace("rows").ingest(delivery);
      store.checkpoint(root.resolve("backup"));
      Files.writeString(delivery.getFirst(), "Tomorrow's delivery");
    }
    assertThat(keysIn(folder)).containsExactly(1L);
    assertThat(keysIn(root.resolve("backup"))).containsExactly(1L);
  }

  @Test
  void aStagedFileIsIngestedWithNoSecondCopy() throws IOException {
    Path staging = folder.resolve(StoreDirectory.STAGING_PREFIX + 1);
    try (Store store = open(folder);
        BulkWriter writer = Seams.bulkWriter(staging, options, "", environment)) {
      writer.put(key(1), Rows.value(1, 1, 0));
      List<Path> staged = writer.finish();
      store.keyspace("rows").ingest(staged);
      assertThat(Files.isSameFile(staged.getFirst(), named(".table"))).isTrue();
    }
  }

  @Test
  void aStoreIsCreatedOnAVolumeWithinSquashfs() throws Exception {
    Files.createDirectories(root.resolve("image/data"));
    String mount =
        "cd \"$0\" && mksquashfs image image.sqfs -noappend >/dev/null"
            + " && mount -o loop,ro image.sqfs image && mount -t tmpfs tmpfs image/data"
            + " && exec \"$@\"";
    List<String> mounted = List.of("unshare", "-m", "sh", "-c", mount, root.toString());
    assumeTrue(
        ChildJvm.succeeds(ChildJvm.behind(mounted, List.of("true"))),
        "This machine does not let the tests mount a squashfs");
    String access = isPortable ? ChildJvm.NO_NATIVE_ACCESS : ChildJvm.NATIVE_ACCESS;
    List<String> create =
        ChildJvm.command(List.of(access), Creator.class, root.resolve("image/data"));
    assertThat(ChildJvm.run(ChildJvm.behind(mounted, create))).contains("created");
  }

  static final class Creator {
    public static void main(String[] args) {
      Store.open(Path.of(args[0])).close();
      Store.open(Path.of(args[0], "below")).close();
      System.out.println("created");
    }
  }

  private Store open(Path directory) {
    return Seams.open(directory, options, environment);
  }

  private Path build(Path directory, long number) {
    try (Store store = open(directory)) {
      putDurably(store, number);
      store.flush();
    }
    return directory;
  }

  private static void putDurably(Store store, long number) {
    Batch batch = new Batch().put(store.keyspace("rows"), key(number), Rows.value(number, 1, 0));
    store.write(batch, Durability.POWER_LOSS);
  }

  private Set<Long> keysIn(Path directory) {
    try (Store store = Seams.open(directory, options.readOnly(), environment)) {
      store.verify();
      return Rows.versions(store.keyspace("rows")).keySet();
    }
  }

  private Path named(String ending) throws IOException {
    return contents(folder).keySet().stream()
        .filter(file -> file.toString().endsWith(ending))
        .findAny()
        .orElseThrow();
  }

  private static Path copy(Path directory, Path target) throws IOException {
    Files.createDirectory(target);
    for (Path file : contents(directory).keySet()) {
      Files.copy(file, target.resolve(file.getFileName()));
    }
    return target;
  }

  private static Map<Path, String> contents(Path directory) throws IOException {
    Map<Path, String> contents = new HashMap<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
      }
    }
    return contents;
  }
}
