package dev.varve.internal.store;

import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.ThreadScheduler;
import dev.varve.io.Allocator;
import dev.varve.io.FileSystem;
import dev.varve.io.Platform;
import java.util.function.IntFunction;

/**
 * The four seams between the engine and the world. Tests replace them; there are no other hooks.
 *
 * @param schedulers makes a budget's scheduler, given how many threads each lane should have
 * @param descriptorLimit how many files the process may have open
 */
public record Environment(
    FileSystem fileSystem,
    Allocator allocator,
    IntFunction<Scheduler> schedulers,
    Clock clock,
    long descriptorLimit) {

  public static Environment system() {
    return new Environment(
        Platform.fileSystem(),
        Platform.allocator(),
        ThreadScheduler::new,
        System::nanoTime,
        Platform.descriptorLimit());
  }

  public Environment with(FileSystem other) {
    return new Environment(other, allocator, schedulers, clock, descriptorLimit);
  }
}
