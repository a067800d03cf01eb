package dev.varve.internal.state;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the application's code for one store, and knows when a thread is inside it. */
public final class Callbacks {
  private final ScopedValue<Boolean> inside = ScopedValue.newInstance();

  public <R extends @Nullable Object> R call(Supplier<R> callback) {
    return ScopedValue.where(inside, true).call(callback::get);
  }

  public boolean isInside() {
    return inside.isBound();
  }
}
