package dev.varve.bench.jmh.merge;

import dev.varve.internal.entry.Key;

/** A forward walk over sorted runs that have no key in common. */
interface Merge {
  /** Moves to the first key at or after {@code target}, and returns whether there is one. */
  boolean seek(Key target);

  boolean next();

  Key key();
}
