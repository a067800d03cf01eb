package dev.varve.internal.read;

import dev.varve.internal.state.ReaderSlots;
import org.jspecify.annotations.Nullable;

/** One {@link Lookup} for each reader slot of a store, made when the slot is first used. */
public final class Lookups implements AutoCloseable {
  private final ReadContext context;
  private final @Nullable Lookup[] bySlot = new Lookup[ReaderSlots.COUNT];

  public Lookups(ReadContext context) {
    this.context = context;
  }

  /** Gives back what failed calls have left behind. No read may be in progress. */
  @Override
  public void close() {
    for (Lookup lookup : bySlot) {
      if (lookup != null) {
        lookup.lookahead.close();
      }
    }
  }

  Lookup of(ReaderSlots.Slot slot) {
    Lookup lookup = bySlot[slot.index];
    if (lookup == null) {
      lookup = new Lookup(context);
      bySlot[slot.index] = lookup;
    } else if (lookup.lookahead.isOpen) {
      lookup.lookahead.close();
    }
    return lookup;
  }
}
