package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets the backups, which have a package of their own, reach the engine behind a store's handle.
 */
public final class StoreAccess {
  private static volatile @Nullable Function<Object, Engine> engines;

  private StoreAccess() {}

  /** The handle's class calls this as it is initialized. */
  public static void provide(Function<Object, Engine> ofHandle) {
    engines = ofHandle;
  }

  /** Throws inside a transaction of the store. */
  public static Engine engineOf(Object store) {
    return requireNonNull(engines).apply(store);
  }
}
