package dev.varve.internal.tools;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileName;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.state.RecordedOptions;
import dev.varve.internal.store.Ownership;
import dev.varve.internal.table.Origin;
import dev.varve.internal.table.SalvageFile;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.ManifestReader;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Version;
import dev.varve.options.KeyspaceOptions;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The files of a damaged store, by keyspace. If the manifest cannot be trusted, tables that it does
 * not list are included too, under the keyspace that their own summaries name.
 */
final class Inventory {
  /**
   * The prefix of the name for rows whose keyspace is unknown. A file name or keyspace id follows.
   */
  private static final String UNKNOWN = "unknown-";

  private final TableContext context;
  private final StoreDirectory directory;
  private final Findings findings;
  private final SortedMap<String, FoundKeyspace> keyspaces = new TreeMap<>();
  private final Map<Long, Long> blobSalts = new HashMap<>();
  private final Map<Long, SalvageFile> blobFiles = new HashMap<>();
  private @Nullable Version version;
  private boolean isTrusted = true;

  Inventory(TableContext context, Findings findings) throws IOException {
    this.context = context;
    this.directory = context.directory();
    this.findings = findings;
    readManifest();
    NavigableSet<Long> unlisted = directory.list(StoreDirectory.Numbered.TABLE);
    Version known = version;
    if (known != null) {
      known.tables().forEach(table -> unlisted.remove(table.number()));
      known.blobs().forEach(file -> blobSalts.put(file.number(), file.salt()));
      if (isTrusted && known.seal() == null && !unlisted.isEmpty()) {
        checkIsCurrent(known);
      }
      for (KeyspaceInfo keyspace : known.keyspaces().values()) {
        addListed(keyspace);
      }
    }
    if (!isTrusted) {
      for (long number : unlisted) {
        addUnlisted(number);
      }
    }
  }

  /** As much as could be read of the manifest. */
  @Nullable Version version() {
    return version;
  }

  /** Whether the version is the store's last. */
  boolean isTrusted() {
    return isTrusted;
  }

  Collection<FoundKeyspace> keyspaces() {
    return keyspaces.values();
  }

  /** Adds a keyspace for logged writes with this id, unless it is known already or was dropped. */
  void noteLogged(int id) {
    boolean wasListed = version != null && id < version.identity().nextKeyspaceId();
    if (!wasListed && keyspaces().stream().noneMatch(it -> it.logIds().contains(id))) {
      keyspace(UNKNOWN + id).logIds().add(id);
      if (isTrusted) {
        findings.damageToAll(editsAreMissing());
      }
    }
  }

  SalvageFile blobFile(long number) {
    return blobFiles.computeIfAbsent(
        number,
        _ -> {
          Long salt = blobSalts.get(number);
          return open(
              directory.file(StoreDirectory.Numbered.BLOB, number),
              FileType.BLOB,
              salt == null ? OptionalLong.empty() : OptionalLong.of(salt));
        });
  }

  private void readManifest() throws IOException {
    ManifestReader manifest = new ManifestReader(directory, context.pool());
    Ownership ownership = new Ownership(directory, context.pool());
    try {
      manifest.read(RecordReader.Reads.CACHED);
    } catch (CorruptionException e) {
      distrust(e);
    } catch (NoSuchFileException e) {
      if (ownership.filesOfAnyStore().isEmpty()) {
        throw new StoreException("There is no Varve store in " + directory.path());
      }
      distrust(unreadable(directory.manifest(), e));
    } catch (AccessDeniedException e) {
      throw e;
    } catch (IOException e) {
      distrust(unreadable(directory.manifest(), e));
    }
    version = manifest.versionSoFar();
    if (version != null) {
      ownership.establish(manifest, version);
    }
    // Files that the manifest does not list go by the names that they have.
    for (FileName name : version == null ? ownership.filesOfAnyStore() : directory.ownFiles()) {
      directory.names().adopt(name);
    }
  }

  /**
   * Distrusts a manifest that lists missing files. It has probably lost its last edits, and so also
   * lacks the files that replaced them.
   */
  private void checkIsCurrent(Version known) throws IOException {
    NavigableSet<Long> tables = directory.list(StoreDirectory.Numbered.TABLE);
    long firstLog = known.flushed().firstLog();
    if (!known.tables().allMatch(table -> tables.contains(table.number()))
        || (firstLog != Version.NO_LOG
            && !directory.list(StoreDirectory.Numbered.LOG).contains(firstLog))) {
      distrust(editsAreMissing());
    }
  }

  private CorruptionException editsAreMissing() {
    return new CorruptionException(directory.manifest(), 0, "its last edits may be missing");
  }

  private void distrust(CorruptionException reason) {
    isTrusted = false;
    findings.damageToAll(reason);
  }

  private void addListed(KeyspaceInfo keyspace) {
    FoundKeyspace found =
        new FoundKeyspace(keyspace.name(), keyspace.merger(), RecordedOptions.of(keyspace));
    keyspaces.put(found.name(), found);
    found.logIds().add(keyspace.id());
    for (TableInfo info : keyspace.tree().tables().toList()) {
      Path path = directory.file(StoreDirectory.Numbered.TABLE, info.number());
      SalvageFile file = noting(() -> open(path, FileType.TABLE, OptionalLong.of(info.salt())));
      SalvageFile.Description own = file == null ? null : noting(() -> file.describe(context));
      Fragments deletes =
          own != null
              ? own.rangeDeletes()
              : info.properties().rangeDeletes() == 0 ? Fragments.NONE : null;
      found.tables().add(new FoundTable(path, file, info, deletes));
    }
  }

  private void addUnlisted(long number) {
    Path path = directory.file(StoreDirectory.Numbered.TABLE, number);
    SalvageFile file = noting(() -> open(path, FileType.TABLE, OptionalLong.empty()));
    if (file == null) {
      return;
    }
    SalvageFile.Description own = noting(() -> file.describe(context));
    Origin origin = own == null ? Origin.UNKNOWN : own.origin();
    FoundKeyspace keyspace =
        keyspace(origin.keyspace().isEmpty() ? UNKNOWN + path.getFileName() : origin.keyspace());
    if (own == null) {
      keyspace.tables().add(new FoundTable(path, file, null, null));
      return;
    }
    long shift = 0;
    if (origin.id() == Origin.BULK) {
      // Only the manifest knew when it was ingested. Assume that it is newer than all tables with
      // lower numbers.
      shift = keyspace.tables().stream().mapToLong(FoundTable::maxSequence).max().orElse(0);
    } else {
      keyspace.logIds().add(origin.id());
    }
    TableInfo info = own.info().asFile(number, file.bytes(), shift);
    keyspace.tables().add(new FoundTable(path, file, info, own.rangeDeletes()));
  }

  private FoundKeyspace keyspace(String name) {
    return keyspaces.computeIfAbsent(
        name, _ -> new FoundKeyspace(name, "", KeyspaceOptions.defaults()));
  }

  private SalvageFile open(Path path, FileType type, OptionalLong salt) {
    try {
      SalvageFile file = SalvageFile.of(context, path, type, salt);
      if (!file.hasSoundHeader()) {
        findings.damage(
            new CorruptionException(path, 0, "the header is damaged, or is that of another file"));
      }
      return file;
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  /** Returns null, and notes why, if a read meets damage. */
  private <T> @Nullable T noting(Supplier<T> read) {
    try {
      return read.get();
    } catch (CorruptionException e) {
      findings.damage(e);
      return null;
    }
  }

  static CorruptionException unreadable(Path file, IOException cause) {
    if (cause instanceof AccessDeniedException) {
      // The file is intact, so stop and do not report its rows as lost.
      throw Failures.of("Could not read a file", cause);
    }
    return new CorruptionException(
        file,
        0,
        cause instanceof NoSuchFileException
            ? "the file is missing"
            : "it cannot be read: " + cause.getMessage());
  }
}
