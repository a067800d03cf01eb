package dev.varve.internal.read;

import dev.varve.internal.state.ReaderSlots;
import dev.varve.internal.table.TableContext;
import org.jspecify.annotations.Nullable;

/** One {@link Lookup} for each reader slot of a store, made when the slot is first used. */
public final class Lookups {
  private final TableContext context;
  private final @Nullable Lookup[] bySlot = new Lookup[ReaderSlots.COUNT];

  public Lookups(TableContext context) {
    this.context = context;
  }

  Lookup of(int slot) {
    Lookup lookup = bySlot[slot];
    if (lookup == null) {
      lookup = new Lookup(context);
      bySlot[slot] = lookup;
    }
    return lookup;
  }
}
