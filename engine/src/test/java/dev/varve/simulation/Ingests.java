package dev.varve.simulation;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.BulkWriter;
import dev.varve.Keyspace;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.table.Table;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.options.Durability;
import dev.varve.testing.fs.Disk;
import dev.varve.testing.fs.Survival;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The steps of a simulation that write tables outside the store and ingest them. */
final class Ingests {
  private static final Path STAGING = Host.DIRECTORY.resolve(StoreDirectory.STAGING_PREFIX + 0);

  private Ingests() {}

  /** Loads that may overlap, for one keyspace or several. */
  static String ingest(ModelledStore subject, Inputs inputs) {
    List<List<Write>> loads = Stream.generate(inputs::load).limit(1 + inputs.below(3)).toList();
    return loads + " " + ingest(subject, loads, inputs);
  }

  static String ingest(ModelledStore subject, List<List<Write>> loads, Inputs inputs) {
    return ingest(subject, loads, inputs.chance(0.6), inputs);
  }

  /** Each load is for one keyspace, in key order. Only files in a staging folder are linked. */
  static String ingest(
      ModelledStore subject, List<List<Write>> loads, boolean byLink, Inputs inputs) {
    Host host = subject.host;
    Map<Keyspace, List<Path>> files = new LinkedHashMap<>();
    for (List<Write> load : loads) {
      String name = load.getFirst().keyspace();
      List<Path> written = new ArrayList<>();
      if (!subject.createKeyspace(name)
          || !subject.attempt(() -> written.addAll(write(host, load, inputs)))
          || host.faults.isHalted()) {
        return "not written";
      }
      host.faults.suspendedFor(() -> {
        requireDurable(host, written);
        if (inputs.chance(0.3)) {
          written.replaceAll(file -> unsyncedCopy(host, file));
        }
      });
      files.computeIfAbsent(subject.store().keyspace(name), _ -> new ArrayList<>()).addAll(written);
    }
    Disk disk = host.files.disk();
    boolean isStaged = byLink || inputs.chance(0.3);
    if (isStaged) {
      files.values().forEach(paths -> paths.replaceAll(file -> stage(disk, file)));
    }
    host.files.setLinksSupported(byLink || !isStaged);
    boolean succeeded =
        subject.commit(
            loads.stream().flatMap(List::stream).toList(),
            Durability.POWER_LOSS,
            () -> subject.store().ingest(files));
    if (succeeded) {
      requireDurable(host, ingestedTables(subject));
    }
    if (isStaged) {
      disk.delete(STAGING);
    } else {
      // The next delivery goes to the same paths.
      files.values().forEach(paths -> paths.forEach(file -> disk.write(file, new byte[100])));
    }
    subject.note(succeeded, byLink ? Event.INGEST_BY_LINK : Event.INGEST_BY_COPY);
    subject.note(succeeded && subject.engine().snapshots.size() > 0, Event.INGEST_UNDER_READER);
    return Upkeep.outcome(succeeded);
  }

  private static Path stage(Disk disk, Path file) {
    Path staged = STAGING.resolve(file.getRoot().relativize(file));
    disk.move(file, staged);
    return staged;
  }

  private static List<Path> write(Host host, List<Write> load, Inputs inputs) {
    Path directory = Path.of("/load-" + Long.toHexString(inputs.seed()));
    try (BulkWriter writer = host.bulkWriter(directory, inputs.options())) {
      for (Write write : load) {
        byte[] key = Text.bytes(write.span().start());
        switch (write) {
          case Write.Put(_, _, Row row) when row.expires() ->
              writer.put(key, Text.bytes(row.value()), row.instant());
          case Write.Put(_, _, Row row) -> writer.put(key, Text.bytes(row.value()));
          default -> writer.delete(key);
        }
      }
      return writer.finish();
    }
  }

  private static List<Path> ingestedTables(ModelledStore subject) {
    return subject.engine().views.current().tables().all().stream()
        .filter(table -> table.info().sequenceShift() > 0)
        .map(Table::path)
        .toList();
  }

  private static void requireDurable(Host host, List<Path> files) {
    Disk survivor = host.files.afterPowerLoss(Survival.NONE).disk();
    assertThat(survivor.files()).as("the files after a power loss").containsAll(files);
    files.forEach(file -> assertThat(survivor.read(file)).isEqualTo(host.files.disk().read(file)));
  }

  /** As an application leaves a file that it has just downloaded. */
  private static Path unsyncedCopy(Host host, Path file) {
    Path copy = file.resolveSibling("copy-of-" + file.getFileName());
    byte[] content = host.files.disk().read(file);
    try (Arena arena = Arena.ofConfined();
        OpenFile target = host.files.open(copy, FileSystem.Mode.CREATE)) {
      long address = arena.allocateFrom(JAVA_BYTE, content).address();
      Transfers.writeFully(target, 0, address, content.length);
      return copy;
    } catch (IOException diskFull) {
      return file;
    }
  }
}
