/**
 * The store and its handles. Start at {@link dev.varve.Store}.
 *
 * <p>Misuse throws {@code NullPointerException}, {@code IllegalArgumentException} or {@code
 * IllegalStateException}, and everything else a {@link dev.varve.error.StoreException}. All are
 * unchecked.
 *
 * <p>An interrupt ends only a wait for compaction, a poll of a change feed, or a write that is held
 * back, once that wait has lasted a second. The thread's flag is kept.
 *
 * <h2>Virtual threads</h2>
 *
 * <p>A virtual thread parks while it waits for a lock or for another writer's sync. On Linux with
 * io_uring it also parks while it waits for the device. It holds its carrier in these cases:
 *
 * <ul>
 *   <li>The block is in the page cache. A copy is quicker than a park.
 *   <li>The last read took under 250 µs, and no more reads are under way than there are cores.
 *       Parking would take as long as the read. At most one carrier in four, rounded up, is held
 *       this way.
 *   <li>It makes a batched get, or the store uses mapped reads.
 *   <li>More table files are in use than the budget may keep open, or it is the first to open one.
 *   <li>It writes or syncs the log, which it does for the other writers too.
 *   <li>There is no io_uring, as under Docker's default profile.
 * </ul>
 *
 * <p>The JDK never takes a carrier from a running virtual thread. A thread that waits for a carrier
 * in the middle of a call may hold something that platform threads, compaction and {@code close}
 * need. So a virtual thread that keeps calling a store parks for a moment, about every 10 ms or 64
 * keys, whichever takes longer. After three such turns, and at most every 50 ms, all calling
 * virtual threads pause together so that new threads get to start. That takes half a millisecond
 * once they have all reached their next call. While a virtual thread's read has been under way for
 * over 100 ms, new calls from virtual threads also pause for 1 to 10 ms at a time, so that it can
 * get a carrier. Run your own long computations on platform threads, because {@code Thread.yield()}
 * in a loop is not enough.
 *
 * <h2>A full heap or stack</h2>
 *
 * <p>An {@code OutOfMemoryError} or {@code StackOverflowError} fails the call that meets it, either
 * as itself or as the cause of a {@code StoreException}. After the bare {@code Error}, the outcome
 * of a write is unknown. The store may then refuse writes until it has flushed its memtables, which
 * it does by itself. A {@code close} that is cut short finishes in the background, or when it is
 * called again.
 *
 * <p>The JVM disables a class for good if an {@code Error} strikes while it is being initialized.
 * To prevent that after the first open, the engine keeps a megabyte of heap softly reachable. While
 * it cannot have that megabyte, a call that would start new work throws {@code OutOfMemoryError} at
 * once, and background work waits. Another thread can still take the megabyte in the same instant.
 *
 * <p>An {@code Error} can also delay the release of a resource. A page of memory then stays until
 * the next garbage collection, a descriptor until the close, and a replaced file until the next
 * open.
 *
 * <h2>The directory</h2>
 *
 * <p>A store belongs to the directory that it opened, not to its path. Changing a symbolic link has
 * no effect on an open store. On Linux, neither has moving the directory, but with portable file
 * access the store then refuses to go on.
 *
 * <p>If the log, the manifest or the lock file is deleted, the next sync fails and the store writes
 * the file again. It refuses writes for good if a table is gone, or if another store has taken the
 * directory. Where the directory itself cannot be locked, as with portable file access, only the
 * file {@code varve.lock} keeps a second writer out.
 */
@NullMarked
package dev.varve;

import org.jspecify.annotations.NullMarked;
