package dev.varve.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.scheduler.Padded;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Hands out memory of a pool, and releases all of it at once. Its first 256 KiB are pieces of
 * shared pages, each a quarter of what it holds so far, and the rest whole pages. For one thread at
 * a time.
 */
public final class PageArena extends Padded implements AutoCloseable {
  /** Pieces that each add a quarter to 4 KiB reach the size of a page in 16 steps. */
  private static final int MAX_PIECES = 16;

  private final PagePool pool;
  private final SharedPages.@Nullable Piece[] pieces = new SharedPages.Piece[MAX_PIECES];
  private @Nullable Page[] pages = new Page[4];
  private int pieceCount;
  private int pageCount;
  private long next;
  private long limit;
  private long usedBytes;
  private long heldBytes;

  @SuppressWarnings("UnusedVariable") // See Padded.
  private long p1, p2, p3, p4, p5, p6, p7;

  public PageArena(PagePool pool) {
    this.pool = pool;
  }

  /** Returns the address of {@code bytes} bytes, aligned to a power of two. */
  public long allocate(int bytes, int alignment) {
    long address = (next + alignment - 1) & -alignment;
    if (address + bytes > limit) {
      address = grow(bytes);
    }
    next = address + bytes;
    usedBytes += bytes;
    return address;
  }

  /** The bytes handed out. */
  public long usedBytes() {
    return usedBytes;
  }

  /** The bytes taken from the pool. */
  public long heldBytes() {
    return heldBytes;
  }

  /** About how much more it will hold once {@code bytes} more are allocated. */
  public long growthFor(long bytes) {
    if (bytes <= limit - next) {
      return 0;
    }
    return takesPiece(bytes)
        ? pieceBytes(bytes)
        : Math.ceilDiv(bytes - (limit - next), Page.USABLE_BYTES) * Page.BYTES;
  }

  @Override
  public void close() {
    while (pageCount > 0) {
      pool.release(requireNonNull(pages[pageCount - 1]));
      pages[--pageCount] = null;
    }
    while (pieceCount > 0) {
      pool.shared.release(requireNonNull(pieces[pieceCount - 1]));
      pieces[--pieceCount] = null;
    }
    next = 0;
    limit = 0;
    heldBytes = 0;
  }

  private long grow(int bytes) {
    if (takesPiece(bytes)) {
      int size = pieceBytes(bytes);
      SharedPages.Piece piece = pool.shared.take(size);
      pieces[pieceCount++] = piece;
      heldBytes += size;
      limit = piece.address + size;
      return piece.address;
    }
    if (pageCount == pages.length) {
      pages = Arrays.copyOf(pages, 2 * pageCount);
    }
    Page page = pool.take();
    pages[pageCount++] = page;
    heldBytes += Page.BYTES;
    long address = page.address();
    limit = address + Page.USABLE_BYTES;
    return address;
  }

  private boolean takesPiece(long bytes) {
    return heldBytes < Page.BYTES && bytes <= SharedPages.MAX_BYTES;
  }

  private int pieceBytes(long bytes) {
    long wanted = Math.max(Math.max(1, bytes), heldBytes / 4);
    return (int) Math.ceilDiv(wanted, SharedPages.UNIT_BYTES) * SharedPages.UNIT_BYTES;
  }
}
