package dev.varve.internal.entry;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Stream;

/** Keys of any keyspaces, such as those that a transaction has read. Immutable. */
public record Footprint(NumberMap<KeyRanges> byKeyspace) {
  public static final Footprint NONE = new Footprint(NumberMap.empty());

  public boolean isEmpty() {
    return byKeyspace.size() == 0;
  }

  public Footprint with(int keyspace, List<KeyRange> more) {
    if (more.isEmpty()) {
      return this;
    }
    KeyRanges known = byKeyspace.get(keyspace);
    List<KeyRange> all =
        known == null ? more : Stream.concat(known.inOrder().stream(), more.stream()).toList();
    return new Footprint(byKeyspace.with(keyspace, KeyRanges.of(all)));
  }

  public Footprint and(Footprint other) {
    Footprint both = this;
    for (long id : other.byKeyspace.numbers()) {
      both = both.with((int) id, requireNonNull(other.byKeyspace.get(id)).inOrder());
    }
    return both;
  }

  /** Whether a batch writes any of the keys. It takes a search for each write. */
  public boolean isWrittenBy(WriteBatch batch) {
    for (BatchReader write = batch.reader(); write.next(); ) {
      KeyRanges keys = byKeyspace.get(write.keyspace());
      if (keys != null
          && (write.kind() == Kind.DELETE_RANGE
              ? keys.overlaps(write.range())
              : keys.contains(write.key()))) {
        return true;
      }
    }
    return false;
  }
}
