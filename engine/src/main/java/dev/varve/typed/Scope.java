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
sealed interface Scope {
  View view(Keyspace keyspace);

  /** Runs reads that must see one point in time. */
  default <R extends @Nullable Object> R read(Supplier<R> reads) {
    return reads.get();
  }

  /** Runs reads and writes as one commit, or as part of one. They may run more than once. */
  <R extends @Nullable Object> R write(Function<Transaction, R> writes);

  /** The store as it is, or the {@link Store#transact} that this thread is in. */
  record Live(Store store) implements Scope {
    @Override
    public View view(Keyspace keyspace) {
      return keyspace;
    }

    @Override
    public <R extends @Nullable Object> R read(Supplier<R> reads) {
      return store.transact(_ -> reads.get());
    }

    @Override
    public <R extends @Nullable Object> R write(Function<Transaction, R> writes) {
      if (store.isReadOnly()) {
        throw new IllegalStateException("The store was opened read-only");
      }
      return store.transact(writes);
    }
  }

  record InSnapshot(Snapshot snapshot) implements Scope {
    @Override
    public View view(Keyspace keyspace) {
      return snapshot.view(keyspace);
    }

    @Override
    public <R extends @Nullable Object> R write(Function<Transaction, R> writes) {
      throw new UnsupportedOperationException("A snapshot cannot be written to");
    }
  }

  record InTransaction(Transaction transaction) implements Scope {
    @Override
    public View view(Keyspace keyspace) {
      return transaction.view(keyspace);
    }

    @Override
    public <R extends @Nullable Object> R write(Function<Transaction, R> writes) {
      return writes.apply(transaction);
    }
  }
}
