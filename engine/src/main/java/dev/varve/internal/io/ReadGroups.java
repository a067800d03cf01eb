package dev.varve.internal.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.memory.Scratch;
import dev.varve.io.FileSystem;
import dev.varve.io.ReadRing;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lends the io_uring rings of one budget, each wrapped in a {@link ReadGroup}, to one call at a
 * time. Rings are opened as needed. A call that finds none free does not wait, but makes its reads
 * one by one.
 */
public final class ReadGroups implements AutoCloseable {
  private static final int MAX_RINGS = 32;

  private final FileSystem fileSystem;
  private final PagePool pool;
  private final int depth;

  @GuardedBy("this")
  private final ArrayDeque<ReadGroup> idle = new ArrayDeque<>(MAX_RINGS);

  @GuardedBy("this")
  private int maxRings;

  @GuardedBy("this")
  private final List<ReadGroup> opened = new ArrayList<>(MAX_RINGS);

  private volatile boolean refused;

  public ReadGroups(FileSystem fileSystem, PagePool pool, DescriptorCache descriptors) {
    this.fileSystem = fileSystem;
    this.pool = pool;
    // Each read of a group may keep a different file open. Leave the cache some that it can close.
    int pinnable = Math.max(1, descriptors.limit() / 2);
    depth = Math.min(ReadRing.DEPTH, pinnable);
    // The holder of a group may wait for a second page, so groups must never hold all of them.
    maxRings = Math.min(MAX_RINGS, Math.min(pinnable / depth, pool.scratchPages() * 3 / 4));
  }

  /** Whether the system has refused the first ring, or one has failed. No more are then lent. */
  public boolean isRefused() {
    return refused;
  }

  /** Returns an empty group, or null if there is none to be had. */
  public @Nullable ReadGroup tryTake() {
    ReadGroup group = refused ? null : reuseOrOpen();
    if (group != null) {
      try {
        group.attach(pool);
      } catch (RuntimeException | Error e) {
        putBack(group);
        throw e;
      }
    }
    return group;
  }

  /** If it throws, the group is still the caller's. */
  public void release(ReadGroup group) {
    Scratch page = group.detach();
    if (page != null) {
      page.isInUse = false;
      pool.releaseScratch(page);
    }
    putBack(group);
  }

  /** Closes the rings, those too that an {@code Error} has kept from being released. */
  @Override
  public synchronized void close() {
    for (ReadGroup group : opened) {
      if (group.isAttached()) {
        release(group);
      }
    }
    closeIdle();
  }

  private synchronized void closeIdle() {
    while (!idle.isEmpty()) {
      idle.pop().closeRing();
    }
  }

  private synchronized @Nullable ReadGroup reuseOrOpen() {
    if (!idle.isEmpty() || opened.size() == maxRings) {
      return idle.poll();
    }
    ReadRing ring;
    try {
      ring = fileSystem.openRing();
    } catch (IOException outOfDescriptors) {
      return null; // A later call may have more luck.
    }
    if (ring == null) {
      maxRings = opened.size();
      if (opened.isEmpty()) {
        refused = true;
      }
      return null;
    }
    ReadGroup group = new ReadGroup(ring, depth);
    opened.add(group);
    return group;
  }

  private synchronized void putBack(ReadGroup group) {
    if (refused || group.hasFailed()) {
      refused = true;
      group.closeRing();
      closeIdle();
    } else {
      idle.push(group);
    }
  }
}
