package dev.varve.internal.memtable;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.RangeDeleteLog;
import dev.varve.internal.entry.Words;
import dev.varve.internal.memory.PageArena;
import dev.varve.internal.scheduler.Padded;
import dev.varve.io.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The keys of one keyspace in a memtable: a B+tree of {@link Node}s that only grows. */
public final class EntryTree extends Padded {
  /** A tree's hints are at most this part of the size of its entries. */
  private static final int HINTS_DIVISOR = 4;

  private final PageArena arena;
  private final NodeSpace leaves;
  private final NodeSpace innerNodes;
  private final NodeUndo undo;
  private final Key scratch = new Key();
  private final Key otherScratch = new Key();

  /** The last leaf, if the latest new key went to its end; else 0. */
  private long growingLeaf;

  private long bytes;
  private long entries;
  private long keys;
  private long deletes;

  @SuppressWarnings("UnusedVariable") // See Node.fetch.
  private long fetched;

  @SuppressWarnings("UnusedVariable") // See Padded.
  private long p1, p2, p3, p4, p5, p6, p7;

  private final long maxHintBytes;
  private volatile long root;
  private volatile @Nullable SlotHints hints;
  private volatile @Nullable RangeDeleteLog rangeDeletes;

  EntryTree(PageArena arena, NodeUndo undo, long maxHintBytes) {
    this.maxHintBytes = maxHintBytes;
    this.undo = undo;
    this.arena = arena;
    leaves = new NodeSpace(arena, Node.bytes(0));
    innerNodes = new NodeSpace(arena, Node.bytes(1));
    root = Node.create(leaves, 0);
  }

  long root() {
    return root;
  }

  /** The address of the hint for a key with this hash, or {@link SlotHints#NONE}. */
  long hint(long hash) {
    SlotHints known = hints;
    return known == null ? SlotHints.NONE : known.find(hash);
  }

  long stableVersion(long node) {
    return undo.stableVersion(node);
  }

  /** The keyspace's range deletes in this memtable, or null if it has none. */
  public @Nullable RangeDeleteLog rangeDeletes() {
    return rangeDeletes;
  }

  /** For the writer only. */
  long keys() {
    return keys;
  }

  /** About how many entries it holds. */
  public long entries() {
    return entries;
  }

  /** About how many bytes of keys and values it holds. */
  public long bytes() {
    return bytes;
  }

  /** About how many tombstones it holds. */
  public long deletes() {
    return deletes;
  }

  /** About how many bytes of keys and values lie in a range, judged by the shape of the tree. */
  public long estimateBytes(KeyRange range) {
    return Math.round(bytes * Math.max(0, shareBefore(range.limit()) - shareBefore(range.start())));
  }

  /**
   * A key with about this share of all keys before it, in a tree that has some and takes no more.
   */
  public Key keyAt(double share) {
    double left = share;
    for (long node = root; ; ) {
      stableVersion(node);
      int index = (int) (left * Node.count(node));
      left = left * Node.count(node) - index;
      if (Node.height(node) == 0) {
        return Node.count(node) == 0
            ? Key.START
            : MemtableEntry.readKey(Node.entry(node, 0, index), new Key());
      }
      node = Node.child(node, index);
    }
  }

  /** Its range deletes, for the writer. */
  RangeDeleteLog openRangeDeletes() {
    RangeDeleteLog log =
        Objects.requireNonNullElseGet(rangeDeletes, () -> new RangeDeleteLog(Words.in(arena)));
    rangeDeletes = log;
    return log;
  }

  /**
   * Makes an entry the newest version of its key, and returns the result of {@link
   * VersionChain#prepend}, or 0 for a new key. If it throws, the older entries are intact.
   *
   * @param filterWord an address that the caller needs next. It is fetched together with the leaf
   */
  long insert(Key key, long hash, long entry, long filterWord) {
    try {
      return link(key, hash, entry, filterWord);
    } catch (Throwable e) {
      undo.isDue = true;
      throw e;
    }
  }

  private long link(Key key, long hash, long entry, long filterWord) {
    entries++;
    deletes += MemtableEntry.kind(entry) == Kind.DELETE ? 1 : 0;
    bytes += key.length() + MemtableEntry.valueLength(entry);
    long hint = hint(hash);
    if (hint != SlotHints.NONE) {
      long slot = SlotHints.slot(hint);
      long leaf = SlotHints.leaf(slot);
      int index = SlotHints.index(slot);
      if (holds(leaf, index, key)) {
        Node.stampUpwards(leaf, MemtableEntry.sequence(entry));
        SlotHints.setEntry(hint, entry);
        return overwrite(leaf, index, entry);
      }
    }
    if (growingLeaf != 0 && Node.hasRoomAtEnd(growingLeaf, key)) {
      insert(growingLeaf, Node.count(growingLeaf), key, entry);
      return 0;
    }
    long leaf = descend(key, MemtableEntry.sequence(entry), filterWord);
    int found = search(leaf, 0, key);
    growingLeaf = found == ~Node.count(leaf) && Node.nextLeaf(leaf) == 0 ? leaf : 0;
    if (found < 0) {
      insert(leaf, ~found, key, entry);
      return 0;
    }
    remember(hash, leaf, found, entry);
    return overwrite(leaf, found, entry);
  }

  private static boolean holds(long leaf, int index, Key key) {
    return index < Node.count(leaf) && MemtableEntry.compare(key, Node.entry(leaf, 0, index)) == 0;
  }

  private void remember(long hash, long leaf, int index, long entry) {
    SlotHints known = hints;
    if (known == null || !known.hasRoomFor(keys)) {
      if (isWorthHinting()) {
        known = new SlotHints(keys);
        hints = known;
      } else if (known != null) {
        known = null;
        hints = null;
      }
    }
    if (known != null) {
      known.put(arena, hash, leaf, index, entry);
    }
  }

  /** Looking for a hint in vain costs a cache miss, so half of the writes must be overwrites. */
  private boolean isWorthHinting() {
    long entryBytes = bytes + entries * MemtableEntry.HEADER_BYTES;
    return entries >= 2 * keys
        && SlotHints.bytesFor(keys) <= Math.min(maxHintBytes, entryBytes / HINTS_DIVISOR);
  }

  private long overwrite(long leaf, int index, long entry) {
    long beneath = VersionChain.prepend(arena, entry, Node.entry(leaf, 0, index));
    Node.replace(leaf, index, entry);
    return beneath;
  }

  private void insert(long leaf, int index, Key key, long entry) {
    keys++;
    undo.begin(leaf);
    Node.insert(leaf, index, key, entry, 0);
    undo.commit();
  }

  /** Returns the leaf for a key, with room for it, and stamps the nodes on the way. */
  private long descend(Key key, long sequence, long filterWord) {
    growingLeaf = 0; // Clear it first, since the leaf may be split and memory may then run out.
    if (Node.count(root) == Node.CAPACITY) {
      long newRoot = Node.create(innerNodes, Node.height(root) + 1);
      Node.insert(newRoot, 0, Key.START, MemtableEntry.NONE, root);
      root = newRoot;
    }
    // Full nodes are split on the way down, so a parent always has room for a separator.
    long node = root;
    for (int height = Node.height(node); height > 0; ) {
      int found = search(node, height, key);
      int index = found >= 0 ? found : ~found - 1;
      long child = Node.child(node, index);
      fetched = (height == 1 ? Memory.getLong(filterWord) : 0) + Node.fetch(child, height - 1);
      Node.stamp(child, height - 1, sequence);
      if (Node.count(child) == Node.CAPACITY) {
        split(node, index, child, height - 1, key, sequence);
      } else {
        node = child;
        height--;
      }
    }
    return node;
  }

  private void split(long parent, int index, long child, int height, Key inserted, long sequence) {
    // Keys that arrive in order leave full nodes behind them, not half-full ones.
    boolean appending = search(child, height, inserted) == ~Node.CAPACITY;
    int at = appending ? Node.CAPACITY - 1 : Node.CAPACITY / 2;
    long separator = Node.entry(child, height, at);
    long right = Node.create(height == 0 ? leaves : innerNodes, height);
    Node.stamp(right, height, sequence);
    undo.begin(parent);
    undo.begin(child);
    Node.split(child, at, right, scratch, otherScratch);
    Node.insert(parent, index + 1, MemtableEntry.readKey(separator, scratch), separator, right);
    undo.commit();
  }

  /** A split during the descent can misplace the key by a node, which an estimate can bear. */
  private double shareBefore(Key key) {
    double share = 0;
    double nodeShare = 1;
    for (long node = root; ; ) {
      long version = stableVersion(node);
      int height = Node.height(node);
      int count = Math.max(1, Node.count(node));
      int found = Node.search(node, version, height, key);
      int index = found == Node.STALE ? 0 : found >= 0 ? found : ~found - Math.min(height, 1);
      long child = height == 0 ? 0 : Node.child(node, index);
      if (!Node.isUnchanged(node, version)) {
        continue;
      }
      nodeShare /= count;
      share += index * nodeShare;
      if (height == 0) {
        return share;
      }
      node = child;
    }
  }

  private static int search(long node, int height, Key key) {
    return Node.search(node, Node.version(node), height, key);
  }
}
