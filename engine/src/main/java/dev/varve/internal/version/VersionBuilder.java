package dev.varve.internal.version;

import dev.varve.error.CorruptionException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Replays the edits of a manifest. Most tables that one edit adds are removed by a later one, so it
 * collects many edits and applies only their net effect.
 */
final class VersionBuilder {
  private static final int MAX_PENDING = 1 << 15;

  private record Pending(Edit edit, Function<String, CorruptionException> damaged) {}

  private final List<Pending> pending = new ArrayList<>();
  private @Nullable Version version;

  /**
   * Queues an edit. If it does not fit the version, this call or a later one throws what {@code
   * damaged} makes.
   */
  void add(Edit edit, Function<String, CorruptionException> damaged) {
    pending.add(new Pending(edit, damaged));
    if (pending.size() == MAX_PENDING) {
      applyPending();
    }
  }

  /** As far as the edits have been applied; null if none has. */
  @Nullable Version version() {
    return version;
  }

  void applyPending() {
    List<Pending> edits = List.copyOf(pending);
    pending.clear();
    try {
      if (!edits.isEmpty()) {
        apply(sumOf(edits));
      }
    } catch (IllegalArgumentException somewhere) {
      // Apply them one by one, to find the bad edit and keep all before it.
      for (Pending next : edits) {
        try {
          apply(next.edit());
        } catch (IllegalArgumentException e) {
          throw next.damaged().apply("an edit does not fit the ones before: " + e.getMessage());
        }
      }
    }
  }

  private void apply(Edit edit) {
    version = Objects.requireNonNullElse(version, Version.empty(0)).apply(edit);
  }

  private static Edit sumOf(List<Pending> edits) {
    List<Edit.Change> changes = new ArrayList<>();
    Map<Long, Edit.AddTable> added = new LinkedHashMap<>();
    for (int i = 0; i < edits.size(); i++) {
      Edit edit = edits.get(i).edit();
      for (Edit.Change change : edit.changes()) {
        boolean isVoid =
            change instanceof Edit.AddTable
                || (change instanceof Edit.RemoveTable it && added.remove(it.number()) != null)
                || (change instanceof Edit.Seal && i < edits.size() - 1);
        if (!isVoid) {
          changes.add(change);
        }
      }
      for (Edit.AddTable add : edit.all(Edit.AddTable.class)) {
        if (added.put(add.table().number(), add) != null) {
          throw new IllegalArgumentException("a table is added twice");
        }
      }
    }
    changes.addAll(added.values());
    Set<Integer> dropped =
        new Edit(changes)
            .all(Edit.DropKeyspace.class).stream()
                .map(Edit.DropKeyspace::id)
                .collect(Collectors.toSet());
    changes.removeIf(
        change -> change instanceof Edit.FileChange it && dropped.contains(it.keyspace()));
    return new Edit(changes);
  }
}
