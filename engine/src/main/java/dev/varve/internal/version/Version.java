package dev.varve.internal.version;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.NumberMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state that the manifest records: the keyspaces, their files, and where the logs start.
 *
 * <p>It is immutable, and built of persistent structures that an edit mostly shares with the
 * version before. An edit therefore costs in proportion to what it changes, and so does the
 * planning that follows it; {@code ScaleTest} checks that by counting calls. The exceptions are the
 * search for a table that refers to a blob file being emptied, and a walk of the quarantine.
 *
 * @param dropSequence the sequence number of the last drop of a keyspace, or 0
 */
public record Version(
    Edit.Identity identity,
    Edit.Flushed flushed,
    Edit.Time time,
    Edit.@Nullable Seal seal,
    List<Edit.DeleteRange> unloggedDeletes,
    long dropSequence,
    KeptChanges kept,
    NumberMap<KeyspaceInfo> keyspaces) {

  /** The first log of a store that has none yet: a checkpoint, or one that is being created. */
  public static final long NO_LOG = 0;

  public static Version empty(long storeId) {
    return new Version(
        new Edit.Identity(storeId, 1, 0),
        new Edit.Flushed(0, NO_LOG),
        new Edit.Time(Edit.Time.NONE, false),
        null,
        List.of(),
        0,
        KeptChanges.NONE,
        NumberMap.empty());
  }

  /** Logged writes from this sequence number on were never acknowledged. */
  public long endOfLogged() {
    return unloggedDeletes.isEmpty() ? Long.MAX_VALUE : unloggedDeletes.getFirst().sequence();
  }

  /** The last sequence number that the manifest records. All commits up to it are durable. */
  public long lastSequence() {
    long deleted = unloggedDeletes.isEmpty() ? 0 : unloggedDeletes.getLast().sequence();
    return Math.max(Math.max(deleted, dropSequence), flushed.lastSequence());
  }

  /** For a copy of the store, which has the same retention and none of the kept commits. */
  public Version withoutKept() {
    return new Version(
        identity,
        flushed,
        time,
        seal,
        unloggedDeletes,
        dropSequence,
        KeptChanges.NONE.withRetention(kept.retentionBytes()),
        keyspaces);
  }

  public KeyspaceInfo keyspace(int id) {
    return requireNonNull(keyspaces.get(id));
  }

  /** The keyspace that has a table or blob file. It costs a look at every keyspace. */
  public Optional<KeyspaceInfo> ownerOf(long file) {
    return keyspaces.values().stream()
        .filter(it -> it.tree().places().contains(file) || it.blobs().contains(file))
        .findAny();
  }

  public Stream<TableInfo> tables() {
    return keyspaces.values().stream().flatMap(keyspace -> keyspace.tree().tables());
  }

  public Stream<BlobInfo> blobs() {
    return keyspaces.values().stream()
        .flatMap(keyspace -> keyspace.blobs().all().stream())
        .map(BlobFiles.Usage::info);
  }

  /**
   * The version after an edit, at a cost in proportion to the edit. Any later edit breaks a seal.
   *
   * @throws IllegalArgumentException if the edit does not fit this version
   */
  public Version apply(Edit edit) {
    Edit.Identity newIdentity = identity;
    Edit.Flushed newFlushed = flushed;
    Edit.Time newTime = time;
    Edit.Seal newSeal = null;
    long newDropSequence = dropSequence;
    KeptChanges newKept = kept;
    List<Edit.DeleteRange> deletes = new ArrayList<>(unloggedDeletes);
    NumberMap<KeyspaceInfo> spaces = keyspaces;
    Map<Integer, List<Edit.Change>> fileChanges = new HashMap<>();
    for (Edit.Change change : edit.changes()) {
      switch (change) {
        case Edit.Identity it -> newIdentity = it;
        case Edit.Flushed it -> {
          newFlushed = it;
          newKept = deletes.isEmpty() ? newKept : newKept.upTo(it.lastSequence());
          deletes.clear();
        }
        case Edit.DeleteRange it -> deletes.add(it);
        case Edit.Seal it -> newSeal = it;
        case Edit.DropSequence it -> newDropSequence = it.sequence();
        case Edit.Retention it -> newKept = newKept.withRetention(it.bytes());
        case Edit.Keep it -> newKept = newKept.with(it);
        case Edit.SetOptions(int id, String text) ->
            spaces = spaces.with(id, existing(spaces, id).withOptions(text));
        case Edit.Time it -> newTime = it;
        case Edit.SetMerger(int id, String merger) ->
            spaces = spaces.with(id, existing(spaces, id).withMerger(merger));
        case Edit.DropKeyspace(int id) -> spaces = spaces.with(existing(spaces, id).id(), null);
        case Edit.AddKeyspace(int id, String name) -> {
          if (spaces.contains(id)) {
            throw new IllegalArgumentException("keyspace " + id + " is added twice");
          }
          spaces = spaces.with(id, KeyspaceInfo.empty(id, name));
        }
        case Edit.FileChange it ->
            fileChanges.computeIfAbsent(it.keyspace(), _ -> new ArrayList<>()).add(it);
      }
    }
    for (Map.Entry<Integer, List<Edit.Change>> files : fileChanges.entrySet()) {
      spaces =
          spaces.with(
              files.getKey(),
              existing(spaces, files.getKey()).withFiles(new Edit(files.getValue())));
    }
    return new Version(
        newIdentity,
        newFlushed,
        newTime,
        newSeal,
        List.copyOf(deletes),
        newDropSequence,
        newKept,
        spaces);
  }

  /** The edit that makes this version from an empty one. */
  public Edit toEdit() {
    List<Edit.Change> changes = new ArrayList<>(List.of(identity, flushed, time));
    if (seal != null) {
      changes.add(seal);
    }
    changes.addAll(unloggedDeletes);
    if (dropSequence > 0) {
      changes.add(new Edit.DropSequence(dropSequence));
    }
    if (kept.isOn()) {
      changes.add(new Edit.Retention(kept.retentionBytes()));
      changes.add(new Edit.Keep(kept.segments(), kept.commits()));
    }
    for (KeyspaceInfo keyspace : keyspaces.values()) {
      changes.add(new Edit.AddKeyspace(keyspace.id(), keyspace.name()));
      if (!keyspace.merger().isEmpty()) {
        changes.add(new Edit.SetMerger(keyspace.id(), keyspace.merger()));
      }
      if (!keyspace.options().isEmpty()) {
        changes.add(new Edit.SetOptions(keyspace.id(), keyspace.options()));
      }
      keyspace
          .blobs()
          .all()
          .forEach(file -> changes.add(new Edit.AddBlob(keyspace.id(), file.info())));
      for (int level = 0; level < Tree.MAX_LEVELS; level++) {
        for (Run run : keyspace.tree().level(level)) {
          for (TableInfo table : run.tables()) {
            changes.add(new Edit.AddTable(keyspace.id(), level, run.id(), table));
          }
        }
      }
    }
    return new Edit(changes);
  }

  private static KeyspaceInfo existing(NumberMap<KeyspaceInfo> keyspaces, int id) {
    KeyspaceInfo keyspace = keyspaces.get(id);
    if (keyspace == null) {
      throw new IllegalArgumentException("there is no keyspace " + id);
    }
    return keyspace;
  }
}
