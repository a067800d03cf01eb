package dev.varve.internal.version;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A keyspace and its files. Its id is never reused.
 *
 * @param merger the name of its merger; empty if it has never had one
 * @param options the rest of its options as text; empty for the defaults
 */
public record KeyspaceInfo(
    int id, String name, String merger, String options, Tree tree, BlobFiles blobs) {
  public static KeyspaceInfo empty(int id, String name) {
    return new KeyspaceInfo(id, name, "", "", Tree.EMPTY, BlobFiles.NONE);
  }

  public KeyspaceInfo withMerger(String newMerger) {
    return new KeyspaceInfo(id, name, newMerger, options, tree, blobs);
  }

  KeyspaceInfo withOptions(String newOptions) {
    return new KeyspaceInfo(id, name, merger, newOptions, tree, blobs);
  }

  /** Applies an edit's changes to this keyspace's files. */
  KeyspaceInfo withFiles(Edit changes) {
    Set<Long> removed =
        changes.all(Edit.RemoveTable.class).stream()
            .map(Edit.RemoveTable::number)
            .collect(Collectors.toSet());
    List<Edit.AddTable> added = changes.all(Edit.AddTable.class);
    return new KeyspaceInfo(
        id,
        name,
        merger,
        options,
        tree.with(removed, added),
        blobs.with(
            changes.all(Edit.AddBlob.class).stream().map(Edit.AddBlob::file).toList(),
            added.stream().map(Edit.AddTable::table).toList(),
            removed.stream()
                .map(number -> requireNonNull(tree.places().get(number)).table())
                .toList()));
  }
}
