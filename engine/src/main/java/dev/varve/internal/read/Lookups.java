package dev.varve.internal.read;

import dev.varve.internal.state.ReaderSlots;

/** One {@link Lookup} for each reader slot of a store, made when the slot is first used. */
public final class Lookups implements AutoCloseable {
  private final ReadContext context;

  public Lookups(ReadContext context) {
    this.context = context;
  }

  /** Gives back what failed calls have left behind. No read may be in progress. */
  @Override
  public void close() {
    context
        .views()
        .forEachSlot(slot -> {
          if (slot.attachment instanceof Lookup lookup) {
            lookup.lookahead.close();
          }
        });
  }

  Lookup of(ReaderSlots.Slot slot) {
    Lookup lookup = (Lookup) slot.attachment;
    if (lookup == null) {
      lookup = new Lookup(context);
      slot.attachment = lookup;
    } else if (lookup.lookahead.isOpen) {
      lookup.lookahead.close();
    }
    return lookup;
  }
}
