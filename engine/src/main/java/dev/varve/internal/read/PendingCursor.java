package dev.varve.internal.read;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.ValueSink;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/** A cursor on the writes of a transaction, which may go on while it is open. */
final class PendingCursor extends EntryCursor {
  private final NavigableMap<Key, Workspace.Write> writes;
  private Workspace.@Nullable Write write;

  PendingCursor(NavigableMap<Key, Workspace.Write> writes) {
    this.writes = writes;
  }

  boolean find(Key target) {
    return load(writes.get(target));
  }

  @Override
  public boolean seek(Key target) {
    return moveTo(writes.ceilingEntry(target));
  }

  @Override
  public boolean seekBefore(Key limit) {
    return moveTo(writes.lowerEntry(limit));
  }

  @Override
  public boolean next() {
    return moveTo(writes.higherEntry(key));
  }

  @Override
  public boolean previous() {
    return seekBefore(key);
  }

  @Override
  public boolean older() {
    return load(requireNonNull(write).older());
  }

  @Override
  public void readValue(ValueSink sink) {
    requireNonNull(write).entry().readValue(sink);
  }

  private boolean moveTo(Map.@Nullable Entry<Key, Workspace.Write> entry) {
    if (entry == null) {
      return false;
    }
    key.set(entry.getKey());
    return load(entry.getValue());
  }

  private boolean load(Workspace.@Nullable Write next) {
    if (next == null) {
      return false;
    }
    write = next;
    sequence = next.entry().sequence();
    kind = next.entry().kind();
    expiresAt = next.entry().expiresAt();
    valueLength = next.entry().valueLength();
    return true;
  }
}
