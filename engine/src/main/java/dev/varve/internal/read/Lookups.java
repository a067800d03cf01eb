package dev.varve.internal.read;

import dev.varve.internal.state.ReaderSlots;
import dev.varve.internal.state.StoreState;
import org.jspecify.annotations.Nullable;

/** One {@link Lookup} for each reader slot of a store, made when the slot is first used. */
public final class Lookups {
  private final StoreState state;
  private final @Nullable Lookup[] bySlot = new Lookup[ReaderSlots.COUNT];

  public Lookups(StoreState state) {
    this.state = state;
  }

  Lookup of(int slot) {
    Lookup lookup = bySlot[slot];
    if (lookup == null) {
      lookup = new Lookup(state);
      bySlot[slot] = lookup;
    }
    return lookup;
  }
}
