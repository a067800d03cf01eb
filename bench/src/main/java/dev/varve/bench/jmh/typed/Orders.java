package dev.varve.bench.jmh.typed;

import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** A map of orders on one engine, used as its users would. */
interface Orders extends AutoCloseable {
  /** Fills the map, and leaves no work for the background. */
  void load(int rows);

  @Nullable Order get(long key);

  /** Returns the order that it replaces, as a map does. */
  @Nullable Order put(long key, Order order);

  /** The orders from a key on. */
  Iterator<Order> from(long key);

  @Override
  void close();
}
