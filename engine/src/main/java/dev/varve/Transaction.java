package dev.varve;

import dev.varve.error.ConflictException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.read.OpenTransaction;
import dev.varve.internal.read.Workspace;
import dev.varve.internal.state.Precondition;
import dev.varve.internal.stats.SlowCalls;
import dev.varve.internal.write.Reruns;
import dev.varve.options.Durability;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads at one point in time, and writes that are applied together if nothing that was read has
 * changed. That makes transactions serializable, over keys and over the ranges that their cursors
 * passed. Not thread-safe: with its views and cursors it serves one thread at a time.
 *
 * <p>Every method but {@link #close} throws {@code IllegalStateException} once the transaction or
 * the store is closed. Those that take a keyspace throw it too if that has been dropped, {@code
 * IllegalArgumentException} if it belongs to another store, and {@code NullPointerException} for a
 * null argument.
 *
 * <p>The writes mean what those of {@link Batch} do, and share its limit of 1 GiB. One that throws
 * leaves the transaction as it was, or after an {@code Error} unable to go on.
 *
 * <p>A {@link Store#transact} that keeps conflicting gets a turn at the keys that it lost. A turn
 * lasts four times as long as the last attempt, from 200 ms to a second, so a slower function can
 * still lose. Another write to those keys waits for at most a second, or for its write timeout.
 * Transactions that need a turn at the same first key wait in line, and no timeout bounds that
 * wait. One goes ahead at once if a turn before it runs out, or if its thread is interrupted.
 */
public final class Transaction implements AutoCloseable {
  private final Store store;
  private final OpenTransaction open;
  private final Batch batch = new Batch();
  private final Thread owner = Thread.currentThread();
  private Durability durability;
  private boolean committed;

  /** How many nested calls of {@link Store#transact} are in progress. */
  private int depth;

  /** Set while the batch and the workspaces differ, and for good if an error struck just then. */
  private boolean isTorn;

  Transaction(Store store) {
    this.store = store;
    this.open = new OpenTransaction(store.engine().reads);
    durability = store.engine().options.durability();
  }

  /**
   * A keyspace as it was when the transaction began, with the transaction's writes on top. A cursor
   * sees those made before it was opened.
   */
  public View view(Keyspace keyspace) {
    return new PointInTimeView(keyspace, open.point(), workspace(keyspace));
  }

  /**
   * Sets a key's value.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the value above 256 MiB
   */
  public Transaction put(Keyspace keyspace, byte[] key, byte[] value) {
    return add(Kind.PUT, keyspace, key, value, Expiry.NEVER);
  }

  /**
   * Sets a key's value until an instant.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the value above 256 MiB
   */
  public Transaction put(Keyspace keyspace, byte[] key, byte[] value, Instant expiresAt) {
    return add(Kind.PUT, keyspace, key, value, Expiry.of(expiresAt));
  }

  /**
   * Adds an operand for the keyspace's merger. It reads nothing, so it causes no conflict.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the operand above 256 MiB
   * @throws IllegalStateException if the keyspace has no merger
   */
  public Transaction merge(Keyspace keyspace, byte[] key, byte[] operand) {
    return add(Kind.MERGE, keyspace, key, operand, Expiry.NEVER);
  }

  /**
   * Adds an operand that counts until an instant.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the operand above 256 MiB
   * @throws IllegalStateException if the keyspace has no merger
   */
  public Transaction merge(Keyspace keyspace, byte[] key, byte[] operand, Instant expiresAt) {
    return add(Kind.MERGE, keyspace, key, operand, Expiry.of(expiresAt));
  }

  /**
   * Removes a key, if it is present.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB
   */
  public Transaction delete(Keyspace keyspace, byte[] key) {
    return add(Kind.DELETE, keyspace, key, Keyspace.NO_VALUE, Expiry.NEVER);
  }

  /** Removes all keys in a range. */
  public Transaction deleteRange(Keyspace keyspace, Range range) {
    return deleteRange(keyspace, Bounds.of(range));
  }

  /**
   * Applies the writes with the store's durability, and closes the transaction whatever the result.
   * One that wrote nothing never conflicts.
   *
   * @throws ConflictException if something that it read has since been written or has expired, or
   *     the clock was set back
   * @throws IllegalStateException if it has writes, and the store is read-only or a keyspace that
   *     it used has been dropped; or inside a nested {@link Store#transact}, which leaves it open
   * @throws IllegalArgumentException if the writes are too large for the budget
   * @throws StoreException as {@link Store#write(Batch)} does
   */
  public void commit() {
    open.point().checkOpen();
    if (depth > 0) {
      throw new IllegalStateException("A nested transact cannot commit the outer transaction");
    }
    try (open) {
      checkWhole();
      store.engine().lifecycle.checkOpen();

      if (!batch.isEmpty()) {
        store.engine().writeSide(); // Fails if the store is read-only.
        open.commit(precondition -> batch.writeTo(store, durability, precondition));
      } else if (durability != store.engine().options.durability()) {
        var _ = batch.writeTo(store, durability, Precondition.NONE); // It only syncs.
      }
      committed = true;
    }
  }

  /**
   * Discards the writes, unless they were committed, and ends the views and their cursors. Closing
   * twice does nothing.
   */
  @Override
  public void close() {
    open.close();
  }

  /** Does the work of an outermost {@link Store#transact}. */
  static <R extends @Nullable Object> R runUntilCommitted(
      Store store, Function<Transaction, R> function) {
    Reruns reruns = new Reruns(store.engine().turns);
    Object recorded = SlowCalls.begin();
    try {
      while (true) {
        long start = SlowCalls.startPart();
        Transaction attempt = store.begin();
        try (attempt) {
          R result = store.engine().callbacks.callIn(attempt, () -> function.apply(attempt));
          if (!attempt.committed) {
            attempt.commit();
          }
          return result;
        } catch (ConflictException conflict) {
          boolean runsAgain = reruns.prepare(attempt.open.conflicts(), attempt.open::reach);
          SlowCalls.blame(SlowCalls.Cause.CONFLICT, start, 1);
          if (!runsAgain) {
            throw conflict;
          }
        }
      }
    } finally {
      if (reruns.turn != null) {
        reruns.turn.isOver = true;
        reruns.end();
      }
      SlowCalls.end(recorded, "transact", store.engine().tables.directory().path(), null);
    }
  }

  /**
   * Whether the store's handles join it, inside its function. Forked threads inherit that scope.
   */
  boolean isJoinable() {
    return owner.equals(Thread.currentThread()) && !committed;
  }

  /** Runs a function as a part of this transaction. If it throws, its writes are forgotten. */
  <R extends @Nullable Object> R nest(Function<Transaction, R> function) {
    open.point().checkOpen();
    checkWhole();
    Runnable undoBatch = batch.savepoint();
    Runnable undoWorkspaces = open.savepoint();
    depth++;
    try {
      return function.apply(this);
    } catch (Throwable e) {
      isTorn = true;
      undoBatch.run();
      undoWorkspaces.run();
      isTorn = false;
      throw e;
    } finally {
      depth--;
    }
  }

  /** Adds all writes of a batch or none. The commit has the highest durability asked for. */
  void write(Batch writes, Durability wanted) {
    nest(_ -> {
      writes.addTo(store, this);
      return this;
    });
    if (wanted == Durability.POWER_LOSS) {
      durability = wanted;
    }
  }

  Transaction deleteRange(Keyspace keyspace, KeyRange range) {
    Workspace workspace = workspace(keyspace);
    batch.deleteRange(keyspace, range);
    isTorn = true;
    workspace.deleteRange(range);
    isTorn = false;
    return this;
  }

  Transaction add(int kind, Keyspace keyspace, byte[] key, byte[] value, long expiresAt) {
    Workspace workspace = workspace(keyspace);
    batch.add(kind, keyspace, ByteForm.ARRAY, key, value, expiresAt);
    isTorn = true;
    workspace.add(kind, key, value, expiresAt);
    isTorn = false;
    return this;
  }

  private Workspace workspace(Keyspace keyspace) {
    checkWhole();
    return open.workspace(keyspace.liveIn(store));
  }

  private void checkWhole() {
    if (isTorn) {
      throw new IllegalStateException("The transaction was broken by an error in an earlier write");
    }
  }
}
