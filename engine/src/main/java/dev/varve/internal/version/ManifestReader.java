package dev.varve.internal.version;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Rebuilds the version from the manifest, changing nothing. */
public final class ManifestReader {
  private final StoreDirectory directory;
  private final PagePool pool;
  private final List<String> plainNames = new ArrayList<>();
  private final VersionBuilder builder = new VersionBuilder();
  private boolean isFormatOne;
  private long droppedBytes;

  public ManifestReader(StoreDirectory directory, PagePool pool) {
    this.directory = directory;
    this.pool = pool;
  }

  /** Reads all edits, but for a torn last one. */
  public Version read(RecordReader.Reads reads) throws IOException {
    Path path = directory.manifest();
    try (RecordReader records =
        RecordReader.open(
            directory.fileSystem(), path, FileType.MANIFEST, OptionalLong.empty(), pool, reads)) {
      isFormatOne = records.version() == 1;
      while (records.next()) {
        Decoder payload = records.payload();
        switch (records.type()) {
          case ManifestWriter.EDIT_RECORD ->
              builder.add(EditCodec.decode(payload), payload::damaged);
          case ManifestWriter.PLAIN_NAMES_RECORD -> {
            while (payload.hasMore()) {
              plainNames.add(payload.getString());
            }
          }
          default -> throw payload.newerFormat("a record of type " + records.type());
        }
      }
      // The first edit was synced before the file got its name.
      RecordReader.Tail tail = records.scanTail();
      builder.applyPending();
      Version version = builder.version();
      if (version == null || tail.provenSynced() > records.end()) {
        throw new CorruptionException(path, records.end(), "a synced record fails its checksum");
      }
      droppedBytes = tail.bytes();
      return version;
    } catch (IOException | StoreException e) {
      builder.applyPending();
      throw e;
    }
  }

  /** The version as far as it could be read, even if {@link #read} has thrown. */
  public @Nullable Version versionSoFar() {
    return builder.version();
  }

  /** Whether all files of the store have plain names. */
  public boolean isFormatOne() {
    return isFormatOne;
  }

  /**
   * The files that a store of a later format still had from format 1 when the manifest was started.
   */
  public List<String> plainNames() {
    return plainNames;
  }

  /** The length of a torn last edit. */
  public long droppedBytes() {
    return droppedBytes;
  }
}
