package dev.varve.error;

import org.jspecify.annotations.Nullable;

/**
 * The disk or quota is full. Reads go on, and writes resume by themselves once there is space.
 *
 * <p>As thread-safe as any {@code Throwable}. No member throws.
 *
 * <h2>Making room</h2>
 *
 * <p>An open, a drop of a keyspace and a batch of only range deletes work with no free space. They
 * use a reserve of two files, which takes about 24 KiB in a small store and grows with the number
 * of tables. Tables that have wholly expired are also freed. An open with no room keeps what is
 * only in the log in memory, beyond the budget if need be.
 *
 * <ul>
 *   <li>A store in the first version of the format has no reserve until it has been opened for
 *       writing, with room to spare.
 *   <li>The reserve serves any number of opens, or two on a file system without hard links.
 *   <li>It holds about a hundred range deletes with short bounds, and more in a larger store. Its
 *       last quarter takes only those that wholly cover a table.
 *   <li>If a sync of the log has failed, as it can on NFS, some space must be freed from outside.
 *   <li>A store without a log releases its space just before the flush, so another program can take
 *       it. The same can happen to the reserve on a file system that copies on write, such as Btrfs
 *       or ZFS. Those have not been tested.
 * </ul>
 */
public final class DiskFullException extends StoreException {
  private static final long serialVersionUID = 1;

  /**
   * Reports a full disk, and whether the write {@linkplain #isOutcomeUnknown() may have taken
   * effect}.
   */
  public DiskFullException(String message, @Nullable Throwable cause, boolean outcomeUnknown) {
    super(message, cause, outcomeUnknown);
  }
}
