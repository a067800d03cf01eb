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

/**
 * Rebuilds the version from the manifest, changing nothing. A writer may be at work on the file.
 */
public final class ManifestReader {
  private final StoreDirectory directory;
  private final PagePool pool;
  private final List<String> plainNames = new ArrayList<>();
  private VersionBuilder builder = new VersionBuilder();

  // Which file was last read, and how far. The end is 0 after a failure.
  private long salt;
  private long end;

  private boolean endsWithMark;
  private boolean isFormatOne;
  private long droppedBytes;

  public ManifestReader(StoreDirectory directory, PagePool pool) {
    this.directory = directory;
    this.pool = pool;
  }

  /**
   * Reads the edits that are new since the last call, ignoring a torn last one. Returns the same
   * object as before if there are none.
   */
  public Version read(RecordReader.Reads reads) throws IOException {
    Path path = directory.manifest();
    try (RecordReader records =
        RecordReader.open(
            directory.fileSystem(), path, FileType.MANIFEST, OptionalLong.empty(), pool, reads)) {
      if (end > 0 && records.hasSoundHeader() && records.salt() == salt) {
        records.skipTo(end);
      } else {
        builder = new VersionBuilder();
        plainNames.clear();
      }
      end = 0;
      salt = records.salt();
      isFormatOne = records.version() == 1;
      RecordReader.Tail tail;
      do {
        while (records.next()) {
          take(records);
        }
        tail = records.scanTail();
      } while (tail.bytes() > 0 && records.hasGrown());
      // The first edit was synced before the rename, so a manifest without one is damaged.
      builder.applyPending();
      Version version = builder.version();
      if (version == null || tail.provenSynced() > records.end()) {
        throw new CorruptionException(path, records.end(), "a synced record fails its checksum");
      }
      droppedBytes = tail.bytes();
      end = records.end();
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

  /** The offset after the last sound record. */
  public long end() {
    return end;
  }

  /** The length of a torn last edit. */
  public long droppedBytes() {
    return droppedBytes;
  }

  /** Whether the last record is a mark, which says that the last edit is durable and in effect. */
  public boolean endsWithMark() {
    return endsWithMark;
  }

  /** Tells the file that was last read from any other manifest. */
  public long salt() {
    return salt;
  }

  /** Whether this has read the same file as another reader, and less of it. */
  public boolean isBehind(ManifestReader other) {
    return salt == other.salt && end < other.end;
  }

  private void take(RecordReader record) {
    Decoder payload = record.payload();
    endsWithMark = record.type() == ManifestWriter.MARK_RECORD;
    switch (record.type()) {
      case ManifestWriter.EDIT_RECORD -> builder.add(EditCodec.decode(payload), payload::damaged);
      case ManifestWriter.PLAIN_NAMES_RECORD -> {
        while (payload.hasMore()) {
          plainNames.add(payload.getString());
        }
      }
      case ManifestWriter.MARK_RECORD -> {}
      default -> throw payload.newerFormat("a record of type " + record.type());
    }
  }
}
