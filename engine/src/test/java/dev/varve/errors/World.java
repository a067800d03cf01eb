package dev.varve.errors;

import dev.varve.internal.store.Environment;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The disk and the threads that one life of a store has. */
interface World extends AutoCloseable {
  Path root();

  Environment environment();

  /** Lets the background work until a condition holds. */
  void await(String what, BooleanSupplier condition);

  /** Lets the background do its periodic chores, if that needs no real time. */
  void passSecond();

  /** What the next process would find after a crash now, if that can be had. */
  Optional<World> afterCrash(boolean losesPower);

  /** Fails if a thread of the open store has ended. */
  void assertThreadsAlive();

  /** Whether the store has let go of its directory and its threads. */
  boolean isVacated();

  @Override
  void close();
}
