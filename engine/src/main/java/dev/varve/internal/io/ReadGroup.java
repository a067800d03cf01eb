package dev.varve.internal.io;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.memory.Scratch;
import dev.varve.internal.stats.SlowCalls;
import dev.varve.io.OpenFile;
import dev.varve.io.ReadRequest;
import dev.varve.io.ReadRing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of files that are read concurrently into one page. It never reports a failure. A range
 * that did not arrive whole is simply not found, and the caller falls back to {@link
 * CachedFile#read}, which fetches it or throws.
 */
public final class ReadGroup {
  /** What {@link #find} returns for a range that is not in the page. */
  public static final int MISSING = -1;

  private final ReadRing ring;
  private final ReadRequest[] slots;
  private final List<ReadRequest> requests;

  /** The file of each request. The first {@link #pinned} of them are being kept open. */
  private final List<CachedFile> files;

  private @Nullable Scratch page;
  private int pinned;
  private int usedBytes;
  private boolean failed;

  ReadGroup(ReadRing ring, int depth) {
    this.ring = ring;
    slots = new ReadRequest[depth];
    for (int i = 0; i < depth; i++) {
      slots[i] = new ReadRequest();
    }
    requests = new ArrayList<>(depth);
    files = new ArrayList<>(depth);
  }

  public Scratch page() {
    return requireNonNull(page);
  }

  /** Starts to read a range unless it is there already. Returns false if it cannot. */
  public boolean add(CachedFile file, long position, int length) {
    if (indexOf(file, position, length) != MISSING) {
      return true;
    }
    if (failed || requests.size() == slots.length) {
      return false;
    }
    OpenFile open;
    try {
      open = file.acquire();
    } catch (IOException e) {
      return false;
    }
    int alignment = open.alignment();
    int lead = (int) position & (alignment - 1);
    int span = (lead + length + alignment - 1) & -alignment;
    int start = (usedBytes + alignment - 1) & -alignment;
    if (span > Page.BYTES - start || !open.isOnDevice() || HeldFiles.isDeleted(open)) {
      file.release();
      return false;
    }
    files.add(file);
    pinned++;
    ReadRequest request = slots[requests.size()];
    requests.add(request.set(open, position - lead, page().address() + start, span));
    usedBytes = start + span;
    try {
      ring.add(request);
    } catch (IOException e) {
      failed = true;
    }
    return true;
  }

  /** Waits for all that was added, and returns how many ranges were read together. */
  public int finish() {
    int count = pinned;
    try {
      long start = SlowCalls.startPart();
      ring.finish();
      SlowCalls.blame(SlowCalls.Cause.DEVICE_READS, start, count);
    } catch (IOException e) {
      failed = true;
    } finally {
      while (pinned > 0) {
        files.get(pinned - 1).release();
        pinned--;
      }
    }
    return failed || count == 1 ? 0 : count;
  }

  /** Where in the page a range starts, or {@link #MISSING}. */
  public int find(CachedFile file, long position, int length) {
    int index = indexOf(file, position, length);
    if (index == MISSING) {
      return MISSING;
    }
    ReadRequest request = requests.get(index);
    int lead = (int) (position - request.position());
    return request.bytesRead() < lead + length
        ? MISSING
        : (int) (request.address() - page().address()) + lead;
  }

  /** Forgets all ranges, once none is being read. */
  public void clear() {
    finish();
    files.clear();
    requests.clear();
    usedBytes = 0;
  }

  void attach(PagePool pool) {
    page = pool.takeScratch(Page.BYTES);
  }

  /** Returns the page once nothing is being read into it; null if it has been detached. */
  @Nullable Scratch detach() {
    clear();
    Scratch scratch = page;
    page = null;
    return scratch;
  }

  boolean isAttached() {
    return page != null;
  }

  boolean hasFailed() {
    return failed;
  }

  void closeRing() {
    Failures.closeQuietly(ring);
  }

  @SuppressWarnings("ReferenceEquality")
  private int indexOf(CachedFile file, long position, int length) {
    for (int i = 0; i < requests.size(); i++) {
      if (files.get(i) == file) {
        long lead = position - requests.get(i).position();
        if (lead >= 0 && lead <= requests.get(i).length() - length) {
          return i;
        }
      }
    }
    return MISSING;
  }
}
