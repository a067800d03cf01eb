package dev.varve.internal.memtable;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.ValueSink;
import org.jspecify.annotations.Nullable;

/** A reusable cursor on an {@link EntryTree}. When the writer changes its leaf, it seeks again. */
public final class MemtableCursor extends EntryCursor {
  private @Nullable EntryTree tree;
  private long leaf;
  private long version;
  private int index;
  private long entry;

  /**
   * Whether it has left a leaf since it last searched. A short range gains nothing from fetching.
   */
  private boolean isScanning;

  private boolean readsValues;

  @SuppressWarnings("UnusedVariable") // See Node.fetch.
  private int fetched;

  /** A cursor for a flush, which reads every value, and so fetches more ahead. */
  public static MemtableCursor forFlush(EntryTree entries) {
    MemtableCursor cursor = new MemtableCursor().open(entries);
    cursor.readsValues = true;
    return cursor;
  }

  public MemtableCursor open(EntryTree entries) {
    tree = entries;
    return this;
  }

  /** Moves to exactly this key, for its versions alone: {@link #key()} is not set. */
  public boolean find(Key target) {
    while (true) {
      int found = descend(target, false);
      if (found < 0) {
        return false;
      }
      if (take(found)) {
        return true;
      }
    }
  }

  /** Like {@link #find}, but only tries the tree's hint. False does not mean the key is absent. */
  public boolean findByHint(EntryTree entries, Key target, long hash) {
    long hint = entries.hint(hash);
    if (hint == SlotHints.NONE) {
      return false;
    }
    tree = entries;
    long slot = SlotHints.slot(hint);
    int at = SlotHints.index(slot);
    leaf = SlotHints.leaf(slot);
    fetched = MemtableEntry.touchStart(SlotHints.entry(hint)) + (int) Node.entry(leaf, 0, at);
    version = entries.stableVersion(leaf);
    return at < Node.count(leaf) && take(at) && MemtableEntry.compare(target, entry) == 0;
  }

  @Override
  public boolean seek(Key target) {
    while (true) {
      int found = descend(target, false);
      int at = found >= 0 ? found : ~found;
      int count = Node.count(leaf);
      long nextLeaf = Node.nextLeaf(leaf);
      if (at < count) {
        if (take(at)) {
          return loadKey();
        }
      } else if (Node.isUnchanged(leaf, version)) {
        return enter(nextLeaf);
      }
    }
  }

  @Override
  public boolean seekBefore(Key limit) {
    while (true) {
      int found = descend(limit, true);
      int at = (found >= 0 ? found : ~found) - 1;
      if (at < 0) {
        return false; // Every leaf but the first starts with the separator that led to it.
      }
      if (take(at)) {
        return loadKey();
      }
    }
  }

  @Override
  public boolean next() {
    if (index + 1 < Node.count(leaf)) {
      if (take(index + 1)) {
        return loadKey();
      }
    } else {
      long nextLeaf = Node.nextLeaf(leaf);
      if (Node.isUnchanged(leaf, version)) {
        return enter(nextLeaf);
      }
    }
    return seek(key.increment());
  }

  @Override
  public boolean previous() {
    return (index > 0 && take(index - 1)) ? loadKey() : seekBefore(key);
  }

  @Override
  public boolean older() {
    long older = VersionChain.older(entry);
    if (older == MemtableEntry.NONE) {
      return false;
    }
    loadVersion(older);
    return true;
  }

  @Override
  public boolean skipNewer(Key current, long ceiling) {
    loadVersion(VersionChain.floor(entry, ceiling));
    return sequence <= ceiling;
  }

  /** It counts them without a walk, since each step would wait for memory. */
  @Override
  public long skipOlder() {
    return VersionChain.countOlder(entry);
  }

  @Override
  public void readValue(ValueSink sink) {
    MemtableEntry.readValue(entry, sink);
  }

  @Override
  protected boolean tryCopyValue(byte[] into) {
    return MemtableEntry.tryCopyValue(entry, into);
  }

  /** Finds the leaf for a key, or for the keys just before it, and searches there. */
  private int descend(Key target, boolean before) {
    EntryTree entries = requireNonNull(tree);
    isScanning = false;
    while (true) {
      long root = entries.root();
      leaf = root;
      version = entries.stableVersion(root);
      int found = entries.root() == root ? tryDescend(target, before) : Node.STALE;
      if (found != Node.STALE) {
        return found;
      }
    }
  }

  private int tryDescend(Key target, boolean before) {
    for (int height = Node.height(leaf); ; height--) {
      int found = Node.search(leaf, version, height, target);
      if (height == 0 || found == Node.STALE) {
        return Node.isUnchanged(leaf, version) ? found : Node.STALE;
      }
      long child = Node.child(leaf, found < 0 ? ~found - 1 : before ? found - 1 : found);
      if (!Node.isUnchanged(leaf, version)) {
        return Node.STALE;
      }
      fetched = Node.fetch(child, height - 1);
      long childVersion = requireNonNull(tree).stableVersion(child);
      if (!Node.isUnchanged(leaf, version)) {
        return Node.STALE; // The child may have split before its version was read.
      }
      leaf = child;
      version = childVersion;
    }
  }

  /** Moves to the first key of a leaf to the right, which is the same for as long as it exists. */
  private boolean enter(long nextLeaf) {
    if (nextLeaf == 0) {
      return false;
    }
    leaf = nextLeaf;
    do {
      version = requireNonNull(tree).stableVersion(leaf);
    } while (!take(0));
    if (isScanning) {
      fetchEntries(/* rest= */ false);
      if (readsValues) {
        fetchEntries(/* rest= */ true);
      }
    }
    isScanning = true;
    return loadKey();
  }

  /**
   * The entries of a leaf lie wherever they were written, so each step would wait for memory. These
   * loads wait together.
   */
  private void fetchEntries(boolean rest) {
    int sum = 0;
    for (int at = 1; at < Node.count(leaf); at++) {
      long ahead = Node.entry(leaf, 0, at);
      if (!Node.isUnchanged(leaf, version)) {
        break;
      }
      sum += rest ? MemtableEntry.touchRest(ahead) : MemtableEntry.touchStart(ahead);
    }
    fetched = sum;
  }

  /** Moves to a slot of the leaf, unless the leaf has changed. */
  private boolean take(int at) {
    long newest = Node.entry(leaf, 0, at);
    if (!Node.isUnchanged(leaf, version)) {
      return false;
    }
    index = at;
    loadVersion(newest);
    return true;
  }

  private boolean loadKey() {
    MemtableEntry.readKey(entry, key);
    return true;
  }

  private void loadVersion(long address) {
    entry = address;
    sequence = MemtableEntry.sequence(address);
    kind = MemtableEntry.kind(address);
    expiresAt = MemtableEntry.expiresAt(address);
    valueLength = MemtableEntry.valueLength(address);
  }
}
