package dev.varve.internal.state;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the application's code for one store, and knows when a thread is inside it. The innermost
 * call has a <em>context</em>, which is the transaction that the store's handles join, if there is
 * one. It is bound as a scoped value. Mergers, clocks and listeners do not see it.
 */
public final class Callbacks {
  private final ScopedValue<Object> context = ScopedValue.newInstance();

  /** Runs a merger, clock or listener, which knows nothing of its caller's transaction. */
  public <R extends @Nullable Object> R call(Supplier<R> callback) {
    return callIn(this, callback);
  }

  public <R extends @Nullable Object> R callIn(Object newContext, Supplier<R> callback) {
    return ScopedValue.where(context, newContext).call(callback::get);
  }

  /** The context of the innermost call; this object if there is none. */
  public Object context() {
    return context.orElse(this);
  }

  public boolean isInside() {
    return context.isBound();
  }
}
