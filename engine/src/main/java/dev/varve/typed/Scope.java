package dev.varve.typed;

import dev.varve.Keyspace;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.View;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The point in time that a map reads at, and the transaction that its writes go into. */
abstract class Scope {
  abstract View view(Keyspace keyspace);

  /** Runs reads that must see one point in time. */
  <R extends @Nullable Object> R read(Supplier<R> reads) {
    return reads.get();
  }

  /** Runs reads and writes as one commit, or as part of one. They may run more than once. */
  abstract <R extends @Nullable Object> R write(Function<Transaction, R> writes);

  /** The store opens no snapshot inside {@link Store#transact}, which is how that can be told. */
  static boolean isInTransact(Store store) {
    try {
      store.snapshot().close();
      return false;
    } catch (IllegalStateException e) {
      var _ = store.isReadOnly(); // Fails if the cause is that the store is closed.
      return true;
    }
  }

  /** The store as it is, or the {@link Store#transact} that the calling thread is in. */
  static Scope of(Store store) {
    return new Scope() {
      @Override
      View view(Keyspace keyspace) {
        return keyspace;
      }

      @Override
      <R extends @Nullable Object> R read(Supplier<R> reads) {
        return store.transact(_ -> reads.get());
      }

      @Override
      <R extends @Nullable Object> R write(Function<Transaction, R> writes) {
        if (store.isReadOnly()) {
          throw new IllegalStateException("The store was opened read-only");
        }
        return store.transact(writes);
      }
    };
  }

  static Scope of(Snapshot snapshot) {
    return new Scope() {
      @Override
      View view(Keyspace keyspace) {
        return snapshot.view(keyspace);
      }

      @Override
      <R extends @Nullable Object> R write(Function<Transaction, R> writes) {
        throw new UnsupportedOperationException("A snapshot cannot be written to");
      }
    };
  }

  static Scope of(Transaction transaction) {
    return new Scope() {
      @Override
      View view(Keyspace keyspace) {
        return transaction.view(keyspace);
      }

      @Override
      <R extends @Nullable Object> R write(Function<Transaction, R> writes) {
        return writes.apply(transaction);
      }
    };
  }
}
